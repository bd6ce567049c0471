// The functions of a Map as straight-line code, alike for every instruction set and precision.
//
// Each reduces its argument to a short interval, and there evaluates its Taylor series, which has
// been shortened to the precision with Chebyshev polynomials. Zeros, infinities and NaN are
// selected at the end, and give what C's functions do.
#pragma once

#include "codegen/simd/nonlinear/lanes.hpp"

namespace volute::elementary {

struct ComplexLanes {
  Lanes re;
  Lanes im;
};

/// `unit` times the natural logarithm. `is_normal` says that x is at least twice the least normal
/// number.
Lanes log(const Lanes& x, const Real& unit, bool is_normal = false);
ComplexLanes log(const ComplexLanes& z, const Real& unit);

Lanes exp(const Lanes& x);
ComplexLanes exp(const ComplexLanes& z);
/// x^y.
Lanes power(const Lanes& x, const Lanes& y);
/// The cosine and the sine.
ComplexLanes turned(const Lanes& angle);

Lanes abs(const ComplexLanes& z);
Lanes arg(const ComplexLanes& z);
ComplexLanes sqrt(const ComplexLanes& z);
ComplexLanes quotient(const ComplexLanes& a, const ComplexLanes& b);

}  // namespace volute::elementary
