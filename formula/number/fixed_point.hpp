// Fixed point: an integer x with b bits after its sign stands for the fraction x / 2^b.
#pragma once

#include <algorithm>
#include <cmath>

#include "formula/number/real.hpp"
#include "formula/number/reproducible.hpp"
#include "formula/number/types.hpp"

namespace volute {

/// The least e for which a magnitude is at most 2^e, rounding errors aside.
inline int covering_exponent(double magnitude) {
  return static_cast<int>(std::ceil(reproducible::log2(magnitude) - 1e-9));
}

/// A function in fixed point gives the result of its formula times 2^-bits.
struct Shift {
  int bits = 0;
  /// No result of the formula is larger than the largest input by more than this factor.
  double gain = 1;

  /// The least shift at which no input can overflow.
  [[nodiscard]] int safe_bits() const { return covering_exponent(std::max(gain, 1.0)); }
  /// How many of their top bits the inputs have to leave unused, so that none can overflow.
  [[nodiscard]] int missing_bits() const { return std::max(0, safe_bits() - bits); }
};

/// How far results in fixed point are from the exact ones while nothing overflows, in units of
/// their last bit.
struct RoundingError {
  /// The root mean square that is expected, and a bound for every output and every input.
  double noise = 0;
  double worst = 0;
  /// The root mean square of the results, for the loudest white noise that cannot overflow.
  double signal = 0;

  [[nodiscard]] double decibels() const { return 20 * std::log10(signal / noise); }
};

/// The integer for a factor from -1 to 1. It is never the lowest one, whose square would overflow.
inline Size as_fraction(const Real& factor, int bits) {
  const Size largest = (Size{1} << bits) - 1;
  return std::clamp(static_cast<Size>(std::round(static_cast<double>(ldexp(factor, bits)))),
                    -largest, largest);
}

inline Size saturated(Size x, int bits) {
  return std::clamp(x, -(Size{1} << bits), (Size{1} << bits) - 1);
}

/// A product of two such integers, or the sum of two products, as one of them. A tie goes up.
inline Size rounded_product(Size product, int bits) {
  return (product + (Size{1} << (bits - 1))) >> bits;
}

}  // namespace volute
