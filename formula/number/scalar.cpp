#include "formula/number/scalar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formula/error.hpp"
#include "formula/number/decimal.hpp"
#include "formula/number/elementary.hpp"

namespace volute {
namespace {

/// Far beyond any precision, but so near that a formula's powers and products fit a Real.
constexpr int largest_scalar_exponent = 16384;

/// Whether a number is no more than the rounding error of a few operations on one of this size.
bool is_noise(const Real& x, const Real& size) {
  return abs(x) <= ldexp(abs(size), 5 - Real::digits);
}

/// What cancels to noise is zero, as in sqrt(2)^2 - 2.
Complex sum_of(const Complex& a, const Complex& b) {
  const auto part = [](const Real& x, const Real& y) { return is_noise(x + y, x) ? 0 : x + y; };
  return {part(a.real(), b.real()), part(a.imag(), b.imag())};
}

/// A power that is too small even for a Real is zero.
Complex integer_power(const Complex& base, Size exponent) {
  const Complex factor = exponent < 0 ? 1 / base : base, power = raised(factor, std::abs(exponent));
  return !is_finite(power) && abs(factor) < 1 ? 0 : power;
}

}  // namespace

Scalar::Scalar(const Complex& value, bool complex, std::string text, Binding binding)
    : value_(value), text_(std::move(text)), binding_(binding), complex_(complex) {
  if (!is_finite(value) ||
      std::max(exponent_of(value.real()), exponent_of(value.imag())) > largest_scalar_exponent) {
    throw BadInput(fmt::format("{:.60} is not a finite number", text_),
                   "avoid division by zero, and keep numbers within the range of a double");
  }
  if (!complex && value.imag() != 0) {
    throw BadInput(fmt::format("{:.60} is not a real number", text_),
                   "write the operand as a complex number, as in sqrt(-2 + 0i)");
  }
}

Scalar::Scalar(Size integer)
    : Scalar(static_cast<Real>(integer), false, std::to_string(integer),
             integer < 0 ? Binding::Sign : Binding::Atom) {}

Scalar Scalar::literal(std::string_view text) {
  const bool imaginary = text.back() == 'i' || text.back() == 'j';
  const std::string digits(imaginary ? text.substr(0, text.size() - 1) : text);
  const Real value = from_decimal(digits);
  if (imaginary) return {{0, value}, true, digits + 'i', Binding::Atom};
  return {value, false, digits, Binding::Atom};
}

Scalar Scalar::of(const Complex& value, bool complex) {
  const auto part = [](const Real& x, const char* unit) {
    const Scalar magnitude = literal(to_string(abs(x)) + unit);
    return x < 0 ? -magnitude : magnitude;
  };
  return complex ? part(value.real(), "") + part(value.imag(), "i") : part(value.real(), "");
}

Scalar Scalar::pi() { return {volute::pi, false, "pi", Binding::Atom}; }

Scalar Scalar::imaginary_unit() { return {{0, 1}, true, "i", Binding::Atom}; }

Scalar Scalar::root(Size n, Size k) {
  if (n < 1 || n > max_modulus) {
    throw BadInput(fmt::format("there is no root of unity w({}, {})", n, k),
                   "w(n, k) needs an n from 1 to 2^31");
  }
  return {root_of_unity(n, k), true, fmt::format("w({}, {})", n, k), Binding::Atom};
}

std::optional<Scalar> Scalar::named(std::string_view name) {
  if (name == "pi" || name == "Pi" || name == "pI" || name == "PI" || name == "\u03C0") return pi();
  return name == "i" || name == "j" ? std::optional(imaginary_unit()) : std::nullopt;
}

std::optional<Scalar> Scalar::function(std::string_view name, const Scalar& argument) {
  if (name == "conj") return conjugate(argument);
  const std::optional<Complex> value = elementary_function(name, argument.value_);
  if (!value) return std::nullopt;
  const bool gives_real = name.starts_with("abs") || name == "arg" || name == "re" || name == "im";
  return Scalar(*value, argument.complex_ && !gives_real,
                fmt::format("{}({})", name, argument.text_), Binding::Atom);
}

std::optional<Size> Scalar::as_integer() const {
  const Real &x = value_.real(), nearest = round(x);
  if (complex_ || abs(x) > 0x1p62 || !is_noise(x - nearest, x)) return std::nullopt;
  return static_cast<Size>(nearest);
}

std::string Scalar::factor_text() const { return text_at(Binding::Product); }

std::string Scalar::text_at(Binding required) const {
  return binding_ >= required ? text_ : '(' + text_ + ')';
}

Scalar Scalar::chain(Scalar left, std::string_view sign, const Scalar& right, Binding binding,
                     const Complex& value) {
  // The left text is moved, so that a long chain takes linear time.
  std::string text = left.binding_ >= binding ? std::move(left.text_) : left.text_at(binding);
  text += sign;
  text += right.text_at(binding == Binding::Sum ? Binding::Product : Binding::Sign);
  return {value, left.complex_ || right.complex_, std::move(text), binding};
}

Scalar operator+(Scalar a, const Scalar& b) {
  const Complex value = sum_of(a.value_, b.value_);
  return Scalar::chain(std::move(a), " + ", b, Scalar::Binding::Sum, value);
}

Scalar operator-(Scalar a, const Scalar& b) {
  const Complex value = sum_of(a.value_, -b.value_);
  return Scalar::chain(std::move(a), " - ", b, Scalar::Binding::Sum, value);
}

Scalar operator*(Scalar a, const Scalar& b) {
  const Complex value = a.value_ * b.value_;
  return Scalar::chain(std::move(a), "*", b, Scalar::Binding::Product, value);
}

Scalar operator/(Scalar a, const Scalar& b) {
  const Complex value = a.value_ / b.value_;
  return Scalar::chain(std::move(a), "/", b, Scalar::Binding::Product, value);
}

Scalar operator-(const Scalar& a) {
  return {-a.value_, a.complex_, '-' + a.text_at(Scalar::Binding::Power), Scalar::Binding::Sign};
}

Scalar power(const Scalar& base, const Scalar& exponent) {
  const std::optional<Size> integer = exponent.as_integer();
  const Complex value =
      integer ? integer_power(base.value_, *integer) : pow(base.value_, exponent.value_);
  return {value, base.complex_ || exponent.complex_,
          base.text_at(Scalar::Binding::Atom) + '^' + exponent.text_at(Scalar::Binding::Sign),
          Scalar::Binding::Power};
}

Scalar conjugate(const Scalar& a) {
  if (!a.complex_) return a;
  return {conj(a.value_), true, "conj(" + a.text_ + ')', Scalar::Binding::Atom};
}

Scalar real_part(const Scalar& a) {
  return {a.value_.real(), false, "re(" + a.text_ + ')', Scalar::Binding::Atom};
}

Scalar imaginary_part(const Scalar& a) {
  return {a.value_.imag(), false, "im(" + a.text_ + ')', Scalar::Binding::Atom};
}

}  // namespace volute
