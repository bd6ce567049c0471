// The scalings of a named transform that SciPy offers.
#pragma once

#include <string_view>

#include "formula/spl/formula.hpp"

namespace volute {

enum class Norm {
  None,
  Backward,  ///< The backward transforms are divided by their period.
  Ortho,     ///< Both directions are orthogonal.
  Forward,   ///< The forward transforms are divided by their period.
};

std::string_view name_of(Norm norm);

/// The diagonals that a norm puts on the two sides of a transform.
struct Weights {
  Formula after;
  Formula before;
};

/// For a transform.
Weights weights_of(const Formula& formula, Norm norm);

/// The one transform that a formula holds, and the formula with the norm on that. All throw
/// BadInput for a formula that takes no norm.
Formula transform_to_normalise(const Formula& formula);
Formula normalised(const Formula& formula, Norm norm);

}  // namespace volute
