#include <array>

#include "rules/rule.hpp"

namespace volute {

std::span<const Rule* const> all_rules() {
  // Of two trees that cost the same, search keeps the one whose rule comes first.
  static constexpr std::array table{
      &rules::direct,
      &rules::operands,
      &rules::base,
      &rules::cooley_tukey,
      &rules::cooley_tukey_in_frequency,
      &rules::four_step,
      &rules::stockham,
      &rules::split_radix,
      &rules::modified_split_radix,
      &rules::good_thomas,
      &rules::pairing,
      &rules::definition,
      &rules::rader,
      &rules::bluestein,
      &rules::complex_dft,
      &rules::half_size,
      &rules::real_cooley_tukey,
      &rules::hartley,
      &rules::makhoul,
      &rules::even_odd,
      &rules::half_size_cosine,
      &rules::odd_cosine,
      &rules::sine_as_cosine,
      &rules::cosine_extension,
      &rules::sine_extension,
      &rules::splitting,
      &rules::folding,
      &rules::backwards,
      &rules::squeeze,
      &rules::row_column,
      &rules::vector_radix,
      &rules::hadamard,
      &rules::matrix_vector,
      &rules::sum_tree,
      &rules::row_blocks,
      &rules::sparse,
      &rules::stencil,
      &rules::sliding,
      &rules::convolution,
      &rules::diagonalise,
      &rules::collapse,
      &rules::group,
      &rules::filter,
      &rules::pruned_input,
      &rules::pruned_output,
  };
  return table;
}

}  // namespace volute
