#include "formula/scalar.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <locale>
#include <numbers>
#include <sstream>
#include <utility>

#include "formula/error.hpp"

namespace volute {
namespace {

/// exp(i·angle), exact at the multiples of π/12, which include all rational sines and cosines.
Complex on_unit_circle(Real angle) {
  const Real steps = angle * 12 / std::numbers::pi_v<Real>;
  const Real slack = 4 * std::numeric_limits<Real>::epsilon() * std::abs(steps);
  if (std::abs(steps) < 1e6L && std::abs(steps - std::round(steps)) <= slack) {
    return root_of_unity(24, std::llround(steps));
  }
  return {std::cos(angle), std::sin(angle)};
}

Complex cosine(const Complex& z) {
  return z.imag() == 0 ? on_unit_circle(z.real()).real() : std::cos(z);
}

Complex sine(const Complex& z) {
  return z.imag() == 0 ? on_unit_circle(z.real()).imag() : std::sin(z);
}

Complex divide(const Complex& a, const Complex& b) { return b.imag() == 0 ? a / b.real() : a / b; }

Complex integer_power(Complex base, Size exponent) {
  Complex result = 1;
  for (Size rest = std::abs(exponent); rest > 0; rest /= 2) {
    if (rest % 2 == 1) result = times(result, base);
    base = times(base, base);
  }
  return exponent < 0 ? divide(1, result) : result;
}

/// Adding zero turns -0 into +0, which keeps negative reals on the upper side of a branch cut.
Complex above_cut(const Complex& z) { return {z.real(), z.imag() + 0.0L}; }

}  // namespace

Scalar::Scalar(Complex value, bool complex, std::string text, Binding binding)
    : value_(value), complex_(complex), text_(std::move(text)), binding_(binding) {
  if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) {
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
  std::istringstream stream(digits);
  stream.imbue(std::locale::classic());
  Real value = 0;
  if (!(stream >> value)) value = std::numeric_limits<Real>::infinity();
  if (imaginary) return {{0, value}, true, digits + 'i', Binding::Atom};
  return {value, false, digits, Binding::Atom};
}

Scalar Scalar::of(const Complex& value, bool complex) {
  const auto part = [](Real x, std::string_view unit) {
    const Scalar magnitude = literal(fmt::format("{:.21g}{}", std::abs(x), unit));
    return x < 0 ? -magnitude : magnitude;
  };
  return complex ? part(value.real(), "") + part(value.imag(), "i") : part(value.real(), "");
}

Scalar Scalar::pi() { return {std::numbers::pi_v<Real>, false, "pi", Binding::Atom}; }

Scalar Scalar::imaginary_unit() { return {{0, 1}, true, "i", Binding::Atom}; }

Scalar Scalar::root(Size n, Size k) {
  if (n < 1 || n > max_modulus) {
    throw BadInput(fmt::format("there is no root of unity w({}, {})", n, k),
                   "w(n, k) needs an n from 1 to 2^31");
  }
  return {root_of_unity(n, k), true, fmt::format("w({}, {})", n, k), Binding::Atom};
}

std::optional<Scalar> Scalar::function(std::string_view name, const Scalar& argument) {
  const Complex z = argument.value_;
  const auto result = [&](Complex value) {
    return Scalar(value, argument.complex_, fmt::format("{}({})", name, argument.text_),
                  Binding::Atom);
  };
  if (name == "sqrt") return result(std::sqrt(above_cut(z)));
  if (name == "exp") return result(std::exp(z.real()) * on_unit_circle(z.imag()));
  if (name == "cos") return result(cosine(z));
  if (name == "sin") return result(sine(z));
  if (name == "tan") return result(divide(sine(z), cosine(z)));
  if (name == "conj") return conjugate(argument);
  if (name == "re") return real_part(argument);
  if (name == "im") return imaginary_part(argument);
  return std::nullopt;
}

std::optional<Size> Scalar::as_integer() const {
  const Real x = value_.real();
  if (complex_ || x != std::round(x) || std::abs(x) > 0x1p62L) return std::nullopt;
  return static_cast<Size>(x);
}

std::string Scalar::factor_text() const { return text_at(Binding::Product); }

std::string Scalar::text_at(Binding required) const {
  return binding_ >= required ? text_ : '(' + text_ + ')';
}

Scalar Scalar::chain(Scalar left, std::string_view sign, const Scalar& right, Binding binding,
                     Complex value) {
  // The left text is moved, so that a long chain takes linear time.
  std::string text = left.binding_ >= binding ? std::move(left.text_) : left.text_at(binding);
  text += sign;
  text += right.text_at(binding == Binding::Sum ? Binding::Product : Binding::Sign);
  return {value, left.complex_ || right.complex_, std::move(text), binding};
}

Scalar operator+(Scalar a, const Scalar& b) {
  const Complex value = a.value_ + b.value_;
  return Scalar::chain(std::move(a), " + ", b, Scalar::Binding::Sum, value);
}

Scalar operator-(Scalar a, const Scalar& b) {
  const Complex value = a.value_ - b.value_;
  return Scalar::chain(std::move(a), " - ", b, Scalar::Binding::Sum, value);
}

Scalar operator*(Scalar a, const Scalar& b) {
  const Complex value = times(a.value_, b.value_);
  return Scalar::chain(std::move(a), "*", b, Scalar::Binding::Product, value);
}

Scalar operator/(Scalar a, const Scalar& b) {
  const Complex value = divide(a.value_, b.value_);
  return Scalar::chain(std::move(a), "/", b, Scalar::Binding::Product, value);
}

Scalar operator-(const Scalar& a) {
  return {-a.value_, a.complex_, '-' + a.text_at(Scalar::Binding::Power), Scalar::Binding::Sign};
}

Scalar power(const Scalar& base, const Scalar& exponent) {
  const std::optional<Size> integer = exponent.as_integer();
  const bool positive_real = !base.complex_ && !exponent.complex_ && base.value_.real() >= 0;
  const Complex value = integer         ? integer_power(base.value_, *integer)
                        : positive_real ? std::pow(base.value_.real(), exponent.value_.real())
                                        : std::pow(above_cut(base.value_), exponent.value_);
  return {value, base.complex_ || exponent.complex_,
          base.text_at(Scalar::Binding::Atom) + '^' + exponent.text_at(Scalar::Binding::Sign),
          Scalar::Binding::Power};
}

Scalar conjugate(const Scalar& a) {
  if (!a.complex_) return a;
  return {std::conj(a.value_), true, "conj(" + a.text_ + ')', Scalar::Binding::Atom};
}

Scalar real_part(const Scalar& a) {
  return {a.value_.real(), false, "re(" + a.text_ + ')', Scalar::Binding::Atom};
}

Scalar imaginary_part(const Scalar& a) {
  return {a.value_.imag(), false, "im(" + a.text_ + ')', Scalar::Binding::Atom};
}

}  // namespace volute
