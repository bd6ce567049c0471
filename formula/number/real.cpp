#include "formula/number/real.hpp"

#include <cmath>

namespace volute {

Real::operator double() const { return std::ldexp(high_, exponent_); }

Real::operator std::int64_t() const {
  return static_cast<std::int64_t>(std::ldexp(high_, exponent_)) +
         static_cast<std::int64_t>(std::ldexp(double{low_}, exponent_));
}

Real operator*(const Real& a, const Real& b) {
  const double rough = a.high_ * b.high_;
  if (rough == 0 || !std::isfinite(rough)) return Real::of({rough});
  // Most weights are ±1.
  const bool exact = std::abs(a.high_) == 0.5 && a.low_ == 0;
  return Real::of(exact ? DoubleDouble{rough, a.high_ * b.low_} : a.significand() * b.significand(),
                  std::int64_t{a.exponent_} + b.exponent_);
}

Real operator/(const Real& a, const Real& b) {
  const double rough = a.high_ / b.high_;
  if (rough == 0 || !std::isfinite(rough)) return Real::of({rough});
  return Real::of(a.significand() / b.significand(), std::int64_t{a.exponent_} - b.exponent_);
}

Real floor(const Real& x) {
  if (!is_finite(x) || exponent_of(x) > Real::digits) return x;
  if (exponent_of(x) < 0) return x < 0 ? -1 : 0;
  const auto high = static_cast<double>(x);
  const double whole = std::floor(high);
  return whole == high ? Real(whole) + std::floor(static_cast<double>(x - high)) : whole;
}

Real round(const Real& x) { return floor(x + 0.5); }

// A step of Newton's method doubles the digits.
Real sqrt(const Real& x) {
  const int half = exponent_of(x) / 2;
  const Real square = ldexp(x, -2 * half);
  const double root = std::sqrt(static_cast<double>(square));
  if (root == 0 || !std::isfinite(root)) return root;
  return ldexp(Real(root) + static_cast<double>(square - Real(root) * root) / (2 * root), half);
}

Real hypot(const Real& x, const Real& y) { return sqrt(x * x + y * y); }

}  // namespace volute
