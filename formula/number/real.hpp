// The numbers in which constants and exact results are computed.
//
// A Real has 78 significant bits, and binary exponents up to 2^30, on every machine. A long double
// is a mere double on some. Boost's cpp_bin_float would serve, but takes several times as long, and
// the reference evaluator runs on millions of values.
#pragma once

#include <compare>
#include <concepts>
#include <limits>

#include "formula/number/double_double.hpp"

namespace volute {

/// There is one zero. A result that is too large is infinite, and one that is too small is NaN.
class Real {
 public:
  static constexpr int digits = 78;

  constexpr Real() = default;
  // NOLINTBEGIN(google-explicit-constructor): these lose nothing.
  constexpr Real(double x) : Real(from_double(x)) {}
  template <std::integral Integer>
  constexpr Real(Integer n) : Real(from_integer(static_cast<std::int64_t>(n))) {}
  // NOLINTEND(google-explicit-constructor)
  Real(long double) = delete;

  /// x · 2^exponent, for an x between 2^-1000 and 2^1000 in magnitude.
  static constexpr Real of(DoubleDouble x, std::int64_t exponent = 0) {
    if (x.high == 0 || !is_finite(x.high)) return {x.high + 0, 0, 0};
    Real y = rounded(x, exponent);
    // Rounding may have made a tie, which has to go to the even side.
    if (y.high_ + y.low_ != y.high_) y = rounded({y.high_ + y.low_, -y.low_}, y.exponent_);
    return y;
  }

  /// The number divided by 2^exponent, where that is below 2^1000. A quotient that is far too small
  /// to count beside 1 may come out as any other that is.
  [[nodiscard]] constexpr DoubleDouble in_units_of(int exponent) const {
    constexpr int far = -4 * digits;
    if (high_ == 0) return {};
    const double unit = power_of_two(exponent_ - exponent > far ? exponent_ - exponent : far);
    return {high_ * unit, low_ * unit};
  }

  explicit operator double() const;
  explicit operator float() const { return static_cast<float>(static_cast<double>(*this)); }
  /// For a whole number.
  explicit operator std::int64_t() const;

  friend constexpr bool is_finite(const Real& x) { return is_finite(x.high_); }
  friend constexpr bool is_nan(const Real& x) { return !(x.high_ <= 0 || x.high_ > 0); }
  /// About log2 |x|: the e for which 2^(e-1) ≤ |x| < 2^e once x is rounded to 53 bits, and 0 for 0.
  friend constexpr int exponent_of(const Real& x) { return x.exponent_; }
  /// x · 2^exponent.
  friend constexpr Real ldexp(const Real& x, std::int64_t exponent) {
    return of(x.significand(), x.exponent_ + exponent);
  }
  friend constexpr Real abs(const Real& x) { return x.high_ < 0 ? -x : x; }

  friend constexpr Real operator-(const Real& x) { return {0 - x.high_, 0 - x.low_, x.exponent_}; }
  friend constexpr Real operator+(const Real& a, const Real& b) {
    if (a.high_ == 0 || b.high_ == 0) return a.high_ == 0 ? b : a;
    if (const double rough = a.high_ + b.high_; !is_finite(rough)) return {rough, 0, 0};
    const int exponent = a.exponent_ > b.exponent_ ? a.exponent_ : b.exponent_;
    return of(a.in_units_of(exponent) + b.in_units_of(exponent), exponent);
  }
  friend constexpr Real operator-(const Real& a, const Real& b) { return a + -b; }
  friend Real operator*(const Real& a, const Real& b);
  friend Real operator/(const Real& a, const Real& b);
  Real& operator+=(const Real& x) { return *this = *this + x; }
  Real& operator-=(const Real& x) { return *this = *this - x; }
  Real& operator*=(const Real& x) { return *this = *this * x; }
  Real& operator/=(const Real& x) { return *this = *this / x; }

  friend constexpr bool operator==(const Real&, const Real&) = default;
  friend constexpr std::partial_ordering operator<=>(const Real& a, const Real& b) {
    if (const double signs = a.high_ * b.high_;
        a.exponent_ != b.exponent_ && signs > 0 && is_finite(signs))
      return a.high_ > 0 ? a.exponent_ <=> b.exponent_ : b.exponent_ <=> a.exponent_;
    return a.high_ != b.high_ ? a.high_ <=> b.high_ : a.low_ <=> b.low_;
  }

 private:
  constexpr Real(double high, float low, std::int32_t exponent)
      : high_(high), low_(low), exponent_(exponent) {}

  static constexpr int exponent_in(double x) {
    return static_cast<int>(std::bit_cast<std::uint64_t>(x) >> 52U & 0x7FFU) - 1022;
  }
  static constexpr bool is_finite(double x) { return exponent_in(x) != 1025; }
  static constexpr double power_of_two(int exponent) {
    return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
  }

  static constexpr Real rounded(DoubleDouble x, std::int64_t exponent) {
    using Limits = std::numeric_limits<double>;
    constexpr std::int64_t limit = std::int64_t{1} << 30;
    const int shift = exponent_in(x.high);
    exponent += shift;
    if (exponent >= limit) return {x.high * Limits::infinity(), 0, 0};
    if (exponent <= -limit) return {Limits::quiet_NaN(), 0, 0};
    // Adding this leaves no bit beyond the last.
    const double grid = 1.5 * power_of_two(52 - digits), unit = power_of_two(-shift);
    return {x.high * unit, static_cast<float>((x.low * unit + grid) - grid),
            static_cast<std::int32_t>(exponent)};
  }

  static constexpr Real from_double(double x) {
    const int shift = exponent_in(x) < 0 ? -512 : 512;
    return of({x * power_of_two(-shift)}, shift);
  }
  static constexpr Real from_integer(std::int64_t n) {
    const std::int64_t rest = n % 2048;
    return of(DoubleDouble::exact_sum(static_cast<double>(n - rest), static_cast<double>(rest)));
  }

  [[nodiscard]] constexpr DoubleDouble significand() const { return {high_, low_}; }

  /// From 1/2 to below 1 in magnitude. Or zero or not finite, and then the others are zero.
  double high_ = 0;
  /// The 25 bits that follow, of which the sign is one.
  float low_ = 0;
  std::int32_t exponent_ = 0;
};

constexpr Real pi = Real::of(half_turn);

/// 1 or -1, and 1 for zero.
constexpr Real sign_of(const Real& x) { return x < 0 ? Real(-1) : Real(1); }
Real floor(const Real& x);
Real round(const Real& x);
Real sqrt(const Real& x);
Real hypot(const Real& x, const Real& y);

/// By repeated squaring, for an exponent that is not negative.
template <class Number>
Number raised(Number base, std::int64_t exponent) {
  Number result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = result * base;
    if (exponent > 1) base = base * base;
  }
  return result;
}

}  // namespace volute
