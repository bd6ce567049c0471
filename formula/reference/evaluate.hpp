// The reference evaluator: the judge of every rule and pass. It follows the structure of a formula
// with the digits of a Real, and knows nothing of the rules.
#pragma once

#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

/// formula · x. Real data has zero imaginary parts.
std::vector<Complex> evaluate(const Formula& formula, const std::vector<Complex>& x);

/// The same, with zero for each part that holds nothing but rounding errors. A part that is merely
/// small beside the others is kept.
std::vector<Complex> evaluate_without_noise(const Formula& formula, const std::vector<Complex>& x);

/// The same on reals, where a complex value is an interleaved pair.
std::vector<Real> evaluate_reals(const Formula& formula, Domain input, const std::vector<Real>& x);

}  // namespace volute
