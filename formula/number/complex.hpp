// Complex numbers over Real, for which std::complex is not defined.
#pragma once

#include <complex>

#include "formula/number/integers.hpp"
#include "formula/number/real.hpp"

namespace volute {

class Complex {
 public:
  constexpr Complex() = default;
  constexpr Complex(const Real& re, const Real& im) : re_(re), im_(im) {}
  template <std::convertible_to<Real> Number>
  constexpr Complex(const Number& re) : re_(re) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] constexpr const Real& real() const { return re_; }
  [[nodiscard]] constexpr const Real& imag() const { return im_; }

  explicit operator std::complex<double>() const {
    return {static_cast<double>(re_), static_cast<double>(im_)};
  }

  friend Complex conj(const Complex& z) { return {z.re_, -z.im_}; }
  friend Real abs(const Complex& z) { return z.im_ == 0 ? abs(z.re_) : hypot(z.re_, z.im_); }
  friend bool is_finite(const Complex& z) { return is_finite(z.re_) && is_finite(z.im_); }

  friend Complex operator-(const Complex& z) { return {-z.re_, -z.im_}; }
  friend Complex operator+(const Complex& a, const Complex& b);
  friend Complex operator-(const Complex& a, const Complex& b) { return a + -b; }
  friend Complex operator*(const Complex& a, const Complex& b);
  friend Complex operator/(const Complex& a, const Complex& b);
  Complex& operator+=(const Complex& z) { return *this = *this + z; }
  Complex& operator*=(const Complex& z) { return *this = *this * z; }

  friend bool operator==(const Complex&, const Complex&) = default;

 private:
  Real re_;
  Real im_;
};

/// exp(2πi·k/n). The angle is reduced to an octant in integers, so symmetric roots have identical
/// parts, and 0, ±1/2 and ±1 are exact.
Complex root_of_unity(Size n, Size k);

}  // namespace volute
