// How large constants are, which decides whether they may be merged or moved.
//
// Code has to be right wherever its factors, applied in turn, are. So two constants become one only
// if their product is well inside the range of every precision. And a constant is moved across
// other work only if it is near one, because the values in between grow or shrink by as much.
#pragma once

#include <algorithm>
#include <cstdint>

#include "formula/number/complex.hpp"

namespace volute {

/// The binary exponents of the smallest and the largest of some constants, apart from zeros.
class Magnitudes {
 public:
  /// This leaves 2^30 of a float's range for the factors that rules bring, such as 1/n.
  static constexpr int safe_exponent = 96;
  static constexpr int near_exponent = 4;

  /// Those of no constants.
  Magnitudes() = default;
  explicit Magnitudes(const Real& x) {
    if (x != 0) least_ = greatest_ = is_finite(x) ? exponent_of(x) - 1 : beyond;
  }
  explicit Magnitudes(const Complex& z) : Magnitudes(std::max(abs(z.real()), abs(z.imag()))) {}

  [[nodiscard]] bool is_safe() const { return is_within(safe_exponent); }
  [[nodiscard]] bool is_near_one() const { return is_within(near_exponent); }
  /// About log2 of the largest over the smallest.
  [[nodiscard]] std::int64_t spread() const { return is_empty() ? 0 : greatest_ - least_; }

  /// Those of both sets.
  Magnitudes& operator|=(const Magnitudes& other) {
    least_ = std::min(least_, other.least_);
    greatest_ = std::max(greatest_, other.greatest_);
    return *this;
  }

  /// Those of all products, to within a factor of two.
  friend Magnitudes operator*(Magnitudes a, const Magnitudes& b) {
    if (a.is_empty() || b.is_empty()) return {};
    a.least_ += b.least_;
    a.greatest_ += b.greatest_;
    return a;
  }

 private:
  static constexpr std::int64_t beyond = std::int64_t{1} << 32;

  [[nodiscard]] bool is_empty() const { return least_ > greatest_; }
  [[nodiscard]] bool is_within(int limit) const { return least_ >= -limit && greatest_ < limit; }

  std::int64_t least_ = beyond;
  std::int64_t greatest_ = -beyond;
};

/// Whether multiplying by a and then by b may become one multiplication.
inline bool may_merge(const Real& a, const Real& b) {
  return (Magnitudes(a) * Magnitudes(b)).is_safe() || abs(a) == 1 || abs(b) == 1;
}

inline bool is_near_one(const Real& x) { return Magnitudes(x).is_near_one(); }

/// Whether two constants have one magnitude, but for the rounding of the operations that made them.
inline bool same_magnitude(const Real& a, const Real& b) {
  // Far above the noise of a Real, and far below the rounding of any generated code.
  constexpr int bits = 64;
  if (exponent_of(a) > exponent_of(b) + 1 || exponent_of(b) > exponent_of(a) + 1) return false;
  const Real gap = abs(a) - abs(b);
  return gap == 0 || (a != 0 && exponent_of(gap) <= exponent_of(a) - bits);
}

}  // namespace volute
