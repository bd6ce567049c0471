#include <array>

#include "rules/rule.hpp"

namespace volute {
namespace rules {

extern const Rule cooley_tukey, cooley_tukey_in_frequency, four_step, stockham, self_sorting,
    split_radix, good_thomas, modified_split_radix, pairing, definition, rader, bluestein,
    complex_dft, half_size, real_cooley_tukey, real_rader, real_odd_cosine, symmetric_cooley_tukey,
    symmetric_rader, half_complex, hartley, makhoul, even_odd, half_size_cosine, odd_cosine,
    sine_as_cosine, cosine_extension, sine_extension, splitting, folding, backwards, squeeze,
    row_column, vector_radix, hadamard, matrix_vector, sum_tree, row_blocks, sparse, stencil,
    sliding, convolution, diagonalise, pruned_input, pruned_output, odd_type_extension,
    odd_type_reflection, direct_fir, tap_groups, fir_in_blocks, chirp_blocks, sparse_slices,
    bluestein_four_step, real_four_step;

}  // namespace rules

std::span<const Rule* const> all_rules() {
  using namespace rules;
  // Of two trees that cost the same, search keeps the one whose rule comes first.
  static constexpr std::array table{&direct,
                                    &operands,
                                    &base,
                                    &cooley_tukey,
                                    &cooley_tukey_in_frequency,
                                    &four_step,
                                    &stockham,
                                    &split_radix,
                                    &modified_split_radix,
                                    &good_thomas,
                                    &pairing,
                                    &definition,
                                    &rader,
                                    &bluestein_four_step,
                                    &bluestein,
                                    &complex_dft,
                                    &half_size,
                                    &real_four_step,
                                    &real_cooley_tukey,
                                    &real_rader,
                                    &half_complex,
                                    &hartley,
                                    &makhoul,
                                    &even_odd,
                                    &half_size_cosine,
                                    &odd_cosine,
                                    &real_odd_cosine,
                                    &sine_as_cosine,
                                    &cosine_extension,
                                    &sine_extension,
                                    &splitting,
                                    &symmetric_cooley_tukey,
                                    &symmetric_rader,
                                    &folding,
                                    &backwards,
                                    &squeeze,
                                    &row_column,
                                    &vector_radix,
                                    &hadamard,
                                    &matrix_vector,
                                    &sum_tree,
                                    &row_blocks,
                                    &sparse,
                                    &stencil,
                                    &sliding,
                                    &convolution,
                                    &diagonalise,
                                    &collapse,
                                    &group,
                                    &filter,
                                    &pruned_input,
                                    &pruned_output,
                                    &odd_type_extension,
                                    &odd_type_reflection,
                                    &direct_fir,
                                    &tap_groups,
                                    &fir_in_blocks,
                                    &chirp_blocks,
                                    &sparse_slices,
                                    &self_sorting};
  return table;
}

}  // namespace volute
