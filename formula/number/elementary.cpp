#include "formula/number/elementary.hpp"

#include <boost/math/constants/constants.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <cmath>

#include "formula/error.hpp"

namespace volute {
namespace {

namespace precise = boost::multiprecision;
using Precise =
    precise::number<precise::cpp_bin_float<160, precise::digit_base_2>, precise::et_off>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Precise widened(const Real& x) {
  if (!is_finite(x)) return static_cast<double>(x);
  const auto [high, low] = x.in_units_of(exponent_of(x));
  return ldexp(Precise(high) + low, exponent_of(x));
}

Real narrowed(const Precise& x) {
  if (!precise::isfinite(x)) return static_cast<double>(x);
  int exponent = 0;
  const Precise significand = frexp(x, &exponent);
  const auto high = static_cast<double>(significand);
  return Real::of({high, static_cast<double>(significand - high)}, exponent);
}

/// exp(i·angle).
Complex on_unit_circle(const Real& angle) {
  if (!is_finite(angle)) return {not_a_number, not_a_number};
  const Real steps = angle * 12 / pi, nearest = round(steps);
  if (abs(steps) < 1e6 && abs(steps - nearest) <= ldexp(abs(steps), 4 - Real::digits))
    return root_of_unity(24, static_cast<Size>(nearest));
  if (exponent_of(angle) > Real::digits) {
    throw BadInput("the angle is so large that none of its digits falls within a turn",
                   "reduce it first, or write the root of unity as w(n, k)");
  }
  const Precise radians = widened(angle);
  return {narrowed(precise::cos(radians)), narrowed(precise::sin(radians))};
}

constexpr double largest_argument = 1e8;

/// e^x, or a hyperbolic function.
template <class Function>
Real growing(const Real& x, Function function) {
  return abs(x) <= largest_argument ? narrowed(function(widened(x))) : not_a_number;
}

Real cosh(const Real& x) {
  return x == 0 ? 1 : growing(x, [](const Precise& y) { return precise::cosh(y); });
}

Real sinh(const Real& x) {
  return x == 0 ? 0 : growing(x, [](const Precise& y) { return precise::sinh(y); });
}

}  // namespace

Complex exp(const Complex& z) {
  if (z.real() < -largest_argument) return 0;
  return growing(z.real(), [](const Precise& x) { return precise::exp(x); }) *
         on_unit_circle(z.imag());
}

Complex cos(const Complex& z) {
  const Complex turn = on_unit_circle(z.real());
  return {turn.real() * cosh(z.imag()), -turn.imag() * sinh(z.imag())};
}

Complex sin(const Complex& z) {
  const Complex turn = on_unit_circle(z.real());
  return {turn.imag() * cosh(z.imag()), turn.real() * sinh(z.imag())};
}

// The larger part comes from a sum, in which nothing cancels.
Complex sqrt(const Complex& z) {
  if (z == 0) return z;
  if (z.imag() == 0 && z.real() > 0) return sqrt(z.real());
  const Real larger = sqrt((abs(z) + abs(z.real())) / 2), smaller = abs(z.imag()) / (2 * larger);
  const Real sign = sign_of(z.imag());
  return z.real() < 0 ? Complex(smaller, sign * larger) : Complex(larger, sign * smaller);
}

Complex pow(const Complex& base, const Complex& exponent) {
  if (base == 0) return exponent == 0 ? 1 : exponent.real() > 0 ? 0 : not_a_number;
  const Precise x = widened(base.real()), y = widened(base.imag());
  const Precise length = precise::log(x * x + y * y) / 2, angle = precise::atan2(y, x);
  const Precise a = widened(exponent.real()), b = widened(exponent.imag());
  const Precise growth = a * length - b * angle;
  if (growth < -largest_argument) return 0;
  return growing(narrowed(growth), [&](const Precise&) { return precise::exp(growth); }) *
         on_unit_circle(narrowed(a * angle + b * length));
}

Complex log(const Complex& z) {
  if (z == 0) return -std::numeric_limits<double>::infinity();
  const Precise x = widened(z.real()), y = widened(z.imag());
  return {narrowed(precise::log(x * x + y * y) / 2), arg(z)};
}

Real arg(const Complex& z) {
  if (z.imag() == 0 && !is_nan(z.real())) return z.real() < 0 ? pi : 0;
  return narrowed(precise::atan2(widened(z.imag()), widened(z.real())));
}

// The nearest root of unity leaves so small an angle that two terms of each series suffice.
Complex turned_by(const Real& turns) {
  constexpr Size order = Size{1} << 30;
  const Real steps = (turns - round(turns)) * order,
             angle = 2 * pi * (steps - round(steps)) / order;
  return root_of_unity(order, static_cast<Size>(round(steps))) *
         Complex(1 - angle * angle / 2, angle);
}

std::vector<double> digits_of_turns_in_radian(int exponent, int bits, int count) {
  using Long =
      precise::number<precise::cpp_bin_float<1280, precise::digit_base_2>, precise::et_off>;
  static const Long turns = 1 / (2 * boost::math::constants::pi<Long>());
  Long rest = ldexp(turns, exponent);
  std::vector<double> digits(count);
  for (double& digit : digits) {
    rest = ldexp(rest, bits);
    digit = std::round(static_cast<double>(rest));
    rest -= digit;
  }
  return digits;
}

std::optional<Complex> elementary_function(std::string_view name, const Complex& z) {
  if (name == "abs") return abs(z);
  if (name == "abs2") return z.real() * z.real() + z.imag() * z.imag();
  if (name == "arg") return arg(z);
  if (name == "conj") return conj(z);
  if (name == "re") return z.real();
  if (name == "im") return z.imag();
  if (name == "sqrt") return sqrt(z);
  if (name == "exp") return exp(z);
  if (name == "log") return log(z);
  if (name == "log2") return log(z) / log(2);
  if (name == "log10") return log(z) / log(10);
  if (name == "cos") return cos(z);
  if (name == "sin") return sin(z);
  if (name == "tan") return sin(z) / cos(z);
  return std::nullopt;
}

}  // namespace volute
