// How far computed results may be from the exact ones. Every check of generated code asks here.
#pragma once

#include <vector>

#include "formula/reference/rounding.hpp"
#include "formula/spl/specification/specification.hpp"

namespace volute {

/// For a named transform this is the promise of accuracy.hpp, which is relative to the result.
///
/// For any other formula that promise can exceed the result by far, as it multiplies the norms of
/// all factors. So the tolerance is also at most a small multiple of the error that the factors
/// make when they are applied in turn at that precision. An output of another type adds its
/// rounding.
struct Tolerance {
  /// For the L2 norm of the error. It is not finite if the factors in turn overflow.
  Real whole;
  /// Limits for the single outputs, which may differ widely in size. One may stand for all.
  std::vector<Real> singles;

  [[nodiscard]] const Real& of_output(Size real) const { return singles[real % count_of(singles)]; }
};

/// For random inputs x of any number of transforms in a row, and their exact results y.
Tolerance tolerance_for(const Specification& specification, const FloatFormat& format,
                        const std::vector<Real>& x, const std::vector<Real>& y);

/// In fixed point, for so many reals of the results: what the code's header states, with a margin.
Tolerance tolerance_for(const RoundingError& stated, Size reals);

/// Whether results with this norm are so small that they lose digits.
bool underflows(const Real& size, const FloatFormat& format);

/// The power of two by which a check multiplies the inputs of a linear formula, so that nothing
/// leaves the format's range on the way to the results. It is 1 if that will do, or if none does.
double input_scale(const Specification& specification, const FloatFormat& format);

}  // namespace volute
