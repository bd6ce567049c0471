#include "codegen/simd/nonlinear/elementary.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "formula/number/double_double.hpp"
#include "formula/number/elementary.hpp"
#include "formula/number/series.hpp"

namespace volute::elementary {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr double ln2 = std::numbers::ln2;

int bias_of(const Lanes& x) { return x.format().max_exponent - 1; }
double least_normal(const Lanes& x) { return std::ldexp(1.0, 1 - bias_of(x)); }

/// By Horner's rule.
Lanes sum_of(Series series, const Lanes& x) {
  const std::vector<double> coefficients = economised(series, x.format().digits);
  Lanes sum = x.constant(coefficients.back());
  for (auto each = coefficients.rbegin() + 1; each != coefficients.rend(); ++each)
    sum = multiply_add(sum, x, x.constant(*each));
  return sum;
}

/// Takes so many leading bits from a constant.
double take_leading(DoubleDouble& rest, int bits) {
  const int shift = bits - 1 - std::ilogb(rest.high);
  const double part = std::ldexp(std::trunc(std::ldexp(rest.high, shift)), -shift);
  rest = rest - DoubleDouble{part};
  return part;
}

/// For an integer within the exponents of normal numbers.
Lanes power_of_two(const Lanes& k) {
  return (k + (k.unit_base() + bias_of(k))).shifted(k.format().digits - 1);
}

/// For a positive number.
Lanes biased_exponent(const Lanes& x, double less) {
  return integer_in_bits(x.shifted(1 - x.format().digits), less);
}

/// A positive normal number as 2^exponent · m, with m between √½ and √2.
struct Logarithm {
  Lanes exponent;
  Lanes of_significand;

  [[nodiscard]] Lanes times(const Real& unit) const {
    const Lanes rest = unit == 1 ? of_significand : of_significand * static_cast<double>(unit);
    return multiply_add(exponent,
                        exponent.constant(static_cast<double>(unit * natural_log_of_two())), rest);
  }
};

// With f = m - 1 and s = f/(2 + f), log m = 2·atanh s = f - s·(f - s²·P(s²)). The first term is
// exact, and the second small. The power of two below x/√2 has to be a normal number too.
Logarithm logarithm_of(const Lanes& x) {
  const Lanes power = power_below(x * (std::numbers::sqrt2 / 2));
  const Lanes f = multiply_add(x * two_over_power(power), x.constant(0.25), x.constant(-1));
  const Lanes s = f / (f + 2), square = s * s;
  return {biased_exponent(power, bias_of(x) - 1),
          multiply_add(s, multiply_add(square, sum_of(Series::Atanh, square), -f), f)};
}

/// e^x as a product, of which only the last step overflows or loses digits.
struct Exponential {
  Lanes first;
  std::vector<Lanes> powers;

  /// For `first`, or a multiple of it.
  [[nodiscard]] Lanes scaled(Lanes y) const {
    for (const Lanes& power : powers) y = y * power;
    return y;
  }
};

// With k the integer nearest to x/ln 2, e^x = 2^k·e^r. The product of k and the leading bits of
// ln 2 is exact. Each of the factors of 2^k is a normal number.
Exponential exponential_of(const Lanes& x, int factors) {
  constexpr int bits_of_k = 12;
  const double limit = factors * (bias_of(x) - 2) * ln2;
  const Lanes bounded = at_most(at_least(x, -limit), limit);
  const Lanes k = nearest_integer(bounded * std::numbers::log2e),
              share = nearest_integer(k * (1.0 / factors));
  DoubleDouble rest = natural_log_of_two().in_units_of(0);
  const Lanes near =
      multiply_add(k, x.constant(-take_leading(rest, x.format().digits - bits_of_k)), bounded);
  const Lanes r = multiply_add(k, x.constant(-rest.high), fenced(near));
  return {(multiply_add(r * r, sum_of(Series::Exp, r), r) + 1) *
              power_of_two(multiply_add(share, x.constant(1 - factors), k)),
          std::vector(factors - 1, power_of_two(share))};
}

/// An angle as quarters·π/2 + rest, less whole turns.
struct ReducedAngle {
  Lanes quarters;
  Lanes rest;
};

// Payne and Hanek's reduction, for an angle that is not negative. It multiplies the angle by 1/2π
// in digits so short that their products are exact. The angle has three, and only six of 1/2π
// matter: earlier ones give whole turns, and later ones too little. Each lane finds its six by
// bisection.
ReducedAngle reduced(const Lanes& angle) {
  constexpr int window = 6;
  const auto [precision, max_exponent] = angle.format();
  const int bits = precision / 2, last_start = max_exponent / bits;
  const double base = std::ldexp(1.0, bits);

  std::vector<Lanes> factors;
  for (const double digit : digits_of_turns_in_radian(-precision, bits, last_start + window))
    factors.push_back(angle.constant(digit));
  Lanes x = angle;
  for (auto step = static_cast<int>(std::bit_floor<unsigned>(last_start)); step > 0; step /= 2) {
    const double power = std::ldexp(1.0, bits * step);
    const Lanes stays = is_less(x, power / 2);
    x = x * select(stays, x.constant(1), x.constant(1 / power));
    for (Size i = 0; i + step < count_of(factors); ++i)
      factors[i] = select(stays, factors[i], factors[i + step]);
    factors.erase(factors.begin() + step + window - 1, factors.end());
  }

  // From an angle of ½ on, this is an integer.
  const Lanes whole = x * std::ldexp(1.0, precision);
  const Lanes high = nearest_integer(whole * (1 / (base * base))),
              lower = multiply_add(high, x.constant(-base * base), whole),
              middle = nearest_integer(lower * (1 / base)),
              low = multiply_add(middle, x.constant(-base), lower);
  // In quarter turns.
  const auto column = [&](int c) {
    return multiply_add(low, factors[c],
                        multiply_add(middle, factors[c + 1], high * factors[c + 2])) *
           std::ldexp(4.0, -bits * (c + 1));
  };
  const Lanes first = column(0), second = column(1),
              quarters = nearest_integer(fenced(first + second));
  // The addends are exact, and have to cancel before the small columns join them.
  const Lanes fraction = fenced(fenced(first - quarters) + second) + (column(2) + column(3));
  // The product with zero is NaN for an angle that is not finite.
  const Lanes rest = multiply_add(fraction, x.constant(std::numbers::pi / 2), angle * 0);
  return {quarters, select(is_less(angle, 0.5), angle, rest)};
}

/// A complex number times a power of two that brings its larger part between 2 and 4.
struct Normalised {
  explicit Normalised(const ComplexLanes& z)
      : larger(at_least(magnitude(z.re), at_least(magnitude(z.im), least_normal(z.re)))),
        power(power_below(at_most(larger, std::ldexp(1.0, bias_of(z.re))))),
        factor(two_over_power(power)),
        re(z.re * factor),
        im(z.im * factor),
        square(multiply_add(re, re, im * im)) {}

  /// It is infinite where either part is, even if the other is NaN.
  Lanes larger;
  Lanes power;
  Lanes factor;
  Lanes re;
  Lanes im;
  Lanes square;
};

}  // namespace

Lanes log(const Lanes& x, const Real& unit, bool is_normal) {
  // The bound is below any logarithm, unless x is infinite.
  if (is_normal) {
    const Lanes bound = multiply_add(x, x.constant(least_normal(x)), x.constant(-4 * bias_of(x)));
    return logarithm_of(x).times(unit).with(Op::Maximum, bound);
  }
  const int digits = x.format().digits;
  const Lanes is_small = is_less(x, 2 * least_normal(x));
  Logarithm parts = logarithm_of(select(is_small, x * std::ldexp(1.0, digits), x));
  parts.exponent = select(is_small, parts.exponent - digits, parts.exponent);
  const Lanes positive = select(is_less(x, infinite), parts.times(unit), x);
  // An infinity with a bit of the significand is a NaN.
  const Lanes others = select(is_equal(x, 0), x.constant(-infinite), x.constant(infinite) | 1.5);
  return select(is_greater(x, 0), positive, others);
}

// Near the unit circle, log |z| is half of log(1 + d) with d = (a - 1)(a + 1) + b², for the larger
// part a. What rounding 1 + d to u loses of d comes back as a term of its own.
ComplexLanes log(const ComplexLanes& z, const Real& unit) {
  const Normalised n(z);
  const Lanes smaller = at_most(magnitude(z.re), at_most(magnitude(z.im), n.larger));
  const Lanes d = multiply_add(n.larger - 1, n.larger + 1, smaller * smaller), u = d + 1;
  const Lanes is_near = is_less(magnitude(d), 0.75), zero = d.constant(0);
  Logarithm parts = logarithm_of(select(is_near, u, n.square));
  parts.exponent =
      parts.exponent + select(is_near, zero, biased_exponent(n.power, bias_of(d) + 1) * 2);
  parts.of_significand = parts.of_significand + select(is_near, (d - (u - 1)) / u, zero);
  Lanes re = select(is_equal(n.square, 0), d.constant(-infinite), parts.times(unit / 2));
  re = select(is_equal(n.larger, infinite), n.larger, select(is_number(n.square), re, n.square));
  return {re, unit == 1 ? arg(z) : arg(z) * static_cast<double>(unit)};
}

Lanes exp(const Lanes& x) {
  const Exponential e = exponential_of(x, 2);
  return select(is_number(x), e.scaled(e.first), x);
}

ComplexLanes exp(const ComplexLanes& z) {
  const Lanes &x = z.re, &y = z.im;
  // A tiny sine can bring a huge power back into range.
  const Exponential e = exponential_of(x, 3);
  const ComplexLanes turn = turned(y);
  const auto part = [&](const Lanes& of_turn) {
    return select(is_number(x), e.scaled(e.first * of_turn), x);
  };
  const Lanes has_angle = is_number(turn.re), re = part(turn.re), im = part(turn.im);
  return {select(is_equal(magnitude(x), infinite), select(has_angle, re, at_least(x, 0)), re),
          select(is_equal(y, 0), y,
                 select(is_equal(x, -infinite), select(has_angle, im, x.constant(0)), im))};
}

// A negative number has a real power only for an integer exponent. Huge ones count as even.
Lanes power(const Lanes& x, const Lanes& y) {
  const Lanes one = x.constant(1), size = magnitude(x);
  const Lanes positive = select(is_equal(size, 1), one, exp(y * log(size, 1)));
  const Lanes bounded = at_most(magnitude(y), x.unit_base() / 2);
  const Lanes from_even = magnitude(bounded - nearest_integer(bounded * 0.5) * 2);
  const Lanes of_fraction = select(is_less(x, 0), x.constant(infinite) | 1.5, positive);
  return select(is_equal(y, 0), one,
                select(is_equal(from_even, 1), positive | sign_bit(x),
                       select(is_equal(from_even, 0), positive, of_fraction)));
}

ComplexLanes turned(const Lanes& angle) {
  const auto [k, r] = reduced(magnitude(angle));
  const Lanes square = r * r, sine = multiply_add(r * square, sum_of(Series::Sine, square), r),
              cosine = multiply_add(square, sum_of(Series::Cosine, square), r.constant(1));
  // With k between -2 and 2 quarter turns, i^k is 1 - |k| + i·k·(2 - |k|).
  const Lanes quarters = k - nearest_integer(k * 0.25) * 4;
  const Lanes along = r.constant(1) - magnitude(quarters), across = quarters * (along + 1);
  return {cosine * along - sine * across,
          multiply_add(sine, along, cosine * across) ^ sign_bit(angle)};
}

Lanes abs(const ComplexLanes& z) {
  const Normalised n(z);
  return select(is_equal(n.larger, infinite), n.larger, square_root(n.square) * 0.5 * n.power);
}

// In the first octant the angle is atan t, which from t = ½ on is π/4 + atan((t - 1)/(t + 1)).
Lanes arg(const ComplexLanes& z) {
  using std::numbers::pi;
  const Lanes x = magnitude(z.re), y = magnitude(z.im), zero = x.constant(0);
  const Lanes is_steep = is_less(x, y), ratio = select(is_steep, x, y) / select(is_steep, y, x);
  const Lanes t = select(is_equal(x, y), select(is_equal(x, 0), zero, x.constant(1)), ratio);
  const Lanes is_far = is_greater(t, 0.5), u = select(is_far, (t - 1) / (t + 1), t), square = u * u;
  Lanes angle = multiply_add(u * square, sum_of(Series::Atan, square), u) +
                select(is_far, x.constant(pi / 4), zero);
  angle = select(is_steep, x.constant(pi / 2) - angle, angle);
  angle = select(is_less(sign_bit(z.re) | 1, 0), x.constant(pi) - angle, angle);
  return angle | sign_bit(z.im);
}

// The larger part is √((|x| + |z|)/2), in which nothing cancels. Far from 1, the sum is taken at
// another scale.
ComplexLanes sqrt(const ComplexLanes& z) {
  const Lanes x = magnitude(z.re), y = magnitude(z.im), is_small = is_less(x + y, 1);
  const double step = std::ldexp(1.0, x.format().digits);
  const Lanes scale = select(is_small, x.constant(step * step), x.constant(0.25));
  const ComplexLanes scaled{x * scale, y * scale};
  const Lanes larger = square_root((scaled.re + abs(scaled)) * 0.5) *
                       select(is_small, x.constant(1 / step), x.constant(2));
  const Lanes smaller = select(is_equal(larger, 0), larger, y / (larger * 2));
  const Lanes is_left = is_less(z.re, 0), is_upright = is_equal(y, infinite);
  return {select(is_upright, y, select(is_left, smaller, larger)),
          select(is_upright, y, select(is_left, larger, smaller)) | sign_bit(z.im)};
}

ComplexLanes quotient(const ComplexLanes& a, const ComplexLanes& b) {
  const Normalised n(b);
  const Lanes re = n.re / n.square, im = n.im / n.square;
  return {multiply_add(a.re, re, a.im * im) * n.factor, (a.im * re - a.re * im) * n.factor};
}

}  // namespace volute::elementary
