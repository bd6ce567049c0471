#include "formula/spl/analysis/unrolled.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formula/error.hpp"
#include "formula/number/reproducible.hpp"
#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/text/print.hpp"

namespace volute {

double unrolled_size(const Formula& formula) {
  const auto rows = static_cast<double>(formula.rows()), cols = static_cast<double>(formula.cols());
  const double inside = formula.match(
      [&](const spl::Dft&) { return rows * reproducible::log2(rows); },
      [&](const spl::Transform&) { return std::max(rows, cols) * reproducible::log2(2 * cols); },
      [&](const spl::Matrix& node) { return static_cast<double>(node.entries.nonzeros()); },
      [&](const spl::Circulant& node) { return rows * static_cast<double>(node.taps.size()); },
      [&](const spl::Fir& node) { return rows * static_cast<double>(node.taps.size()); },
      [&](const spl::ChirpZ&) { return 4 * (rows + cols) * reproducible::log2(rows + cols); },
      [&](const spl::Tensor& node) {
        const std::vector<Formula>& operands = node.operands;
        std::vector<double> costs(operands.size());
        std::ranges::transform(operands, costs.begin(), unrolled_size);
        double size = 0;
        for (const Axis& axis : axes_of(node, costs)) {
          const auto own = std::ranges::find_if(
              operands, [&](const Formula& f) { return same(f, axis.operand); });
          size += static_cast<double>(axis.left * axis.right) * costs[own - operands.begin()];
        }
        return size;
      },
      [&](const spl::Power& node) {
        return static_cast<double>(node.exponent) * unrolled_size(node.operands[0]);
      },
      [&](const auto&) {
        double size = 0;
        for (const Formula& operand : formula.operands()) {
          if (!is_move(operand) || is_diagonal(operand)) size += unrolled_size(operand);
          size = std::max(size, static_cast<double>(operand.rows()));
        }
        return size;
      });
  return std::max({inside, rows, cols});
}

bool has_many_constants(const Formula& formula) {
  constexpr double most_constants = 600;
  return formula.is<spl::Matrix>() && unrolled_size(formula) > most_constants;
}

void require_unrollable(const Formula& formula, const std::string& name) {
  require_constant(formula, "move the setting 'unroll' to its constant parts, or use 'registers'");
  if (formula.shape().has_map)
    throw BadInput(fmt::format("{} cannot be one codelet: a Map is not linear", brief(formula)),
                   "move the setting 'unroll' to its linear parts, or use 'registers'");
  constexpr double limit = 60000;
  // A transform grows as it is expanded, so it is refused before that work is done.
  constexpr Size largest_transform = 1024;
  const bool named = formula.is<spl::Dft>() || formula.is<spl::Transform>();
  if (unrolled_size(formula) <= limit && (!named || formula.cols() <= largest_transform)) return;
  throw BadInput(fmt::format("{} is too large to unroll", name.empty() ? brief(formula) : name),
                 "move the setting 'unroll' to smaller parts of it");
}

}  // namespace volute
