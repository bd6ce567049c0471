// The formula for one tile of a local step.
#pragma once

#include <variant>
#include <vector>

#include "formula/spl/formula.hpp"
#include "machine/isa.hpp"

namespace volute {

/// A run-time diagonal, which has an entry for each value of the whole array.
struct WholeDiagonal {
  Formula formula;
};

/// What is done to each line: a formula, or a product with a number or with a diagonal.
using LineFactor = std::variant<Formula, Scalar, WholeDiagonal>;

/// Lines of a step, with the factors in the order in which they apply.
struct Lines {
  /// In all, and the values of each.
  Size count;
  Size length;
  Domain domain;
  bool are_rows;
  std::vector<LineFactor> factors{};
};

/// How many of them a tile takes.
Size lines_in_tile(const Lines& lines, Precision precision);

/// I(count) ⊗ A for rows and A ⊗ I(count) for columns, for each factor A in turn.
Formula tile_formula(const Lines& lines, Size count);

/// Whether each of so many planes is better transformed at once than by rows and then columns.
bool is_small_plane(Size values, Size planes, Precision precision);

/// The two formulas of a sweep for the last two dimensions, as one.
Formula plane_formula(const Formula& columns, const Formula& rows);

}  // namespace volute
