#include "rewrite/fixed/spectra.hpp"

#include <algorithm>

#include "formula/number/fixed_point.hpp"
#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"

namespace volute {
namespace {

std::optional<Formula> levelled(const Formula& spectrum) {
  const auto* sums = spectrum.as<spl::RowSums>();
  const Size bins = spectrum.rows();
  if (sums == nullptr || bins < 2 || diagonal_entry(spectrum, 0) != Complex(1)) return std::nullopt;
  double largest = 0;
  for (Size bin = 1; bin < bins; ++bin)
    largest = std::max(largest, static_cast<double>(abs(diagonal_entry(spectrum, bin))));
  const int bits = largest > 0 ? std::min(1 - covering_exponent(largest), 30) : 0;
  if (bits < 2) return std::nullopt;
  const Scalar gain(Size{1} << bits);
  return row_sums(weighted_ends(bins, Scalar(1) / gain, Scalar(1)) * sums->matrix) *
         embedded(0, tagged(matrix(1, 1, {gain}), {Parameter::Unroll}), bins - 1);
}

}  // namespace

Formula with_level_spectra(const Formula& expansion) {
  if (const std::optional<Formula> level = levelled(expansion)) return *level;
  std::vector<Formula> operands;
  for (const Formula& operand : expansion.operands())
    operands.push_back(with_level_spectra(operand));
  return operands.empty() ? expansion : with_operands(expansion, operands);
}

}  // namespace volute
