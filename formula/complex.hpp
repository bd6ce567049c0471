// The numbers in which constants are computed, before they are rounded once for output.
#pragma once

#include <complex>

#include "formula/integers.hpp"

namespace volute {

using Real = long double;
using Complex = std::complex<Real>;

/// exp(2πi·k/n). The angle is reduced to an octant in integers, so symmetric roots have identical
/// parts, and 0, ±1/2 and ±1 are exact.
Complex root_of_unity(Size n, Size k);

/// The plain product, without the recovery of infinities that makes operator* a library call.
inline Complex times(const Complex& a, const Complex& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// By repeated squaring, for an exponent that is not negative.
inline Complex raised(Complex base, Size exponent) {
  Complex result = 1;
  for (; exponent > 0; exponent /= 2, base = times(base, base)) {
    if (exponent % 2 == 1) result = times(result, base);
  }
  return result;
}

}  // namespace volute
