#include "codegen/simd/nonlinear/stored.hpp"

#include <cmath>
#include <limits>

namespace volute {
namespace {

constexpr int half_bits = 16;

Lanes from_halves(const Lanes& elements, const FloatFormat& half) {
  const FloatFormat own = elements.format();
  const Lanes low = elements + 1.5 * elements.unit_base(),
              high = low.shifted(low.bits() - half_bits);
  if (half.max_exponent == own.max_exponent) return high;
  // With the exponent field E and the fraction m in their places, this is 2^(E + 1)·(1 + m). A
  // subnormal number has E = 0, and stands for what E = 1 would give less the leading one.
  const int narrower = (low.bits() - own.digits) - (half_bits - half.digits);
  const Lanes n = magnitude(high).shifted(-narrower) | 2;
  const Lanes finite = at_most(n, multiply_add(n, n.constant(2), n.constant(-4))) *
                       std::ldexp(1.0, -half.max_exponent);
  return select(is_less(n, std::ldexp(1.0, 2 * half.max_exponent)), finite,
                n | std::numeric_limits<double>::infinity()) |
         sign_bit(high);
}

// The code of a magnitude is its significand as an integer, leading one included, plus a unit for
// each exponent above the least. So rounding up carries into the exponent, and from the largest
// exponent into the code of infinity.
Lanes to_halves(const Lanes& x, const FloatFormat& half) {
  const FloatFormat own = x.format();
  const int least = 2 - half.max_exponent;
  const double unit = std::ldexp(1.0, half.digits - 1), sign = std::ldexp(1.0, half_bits - 1);
  const Lanes size = magnitude(x);
  const Lanes power = power_below(
      at_most(at_least(size, std::ldexp(1.0, least)), std::ldexp(1.0, half.max_exponent - 1)));
  const Lanes significand =
      nearest_integer(at_most(size * two_over_power(power) * (unit / 2), 2 * unit));
  const Lanes code = significand + integer_in_bits(power.shifted(half.digits - own.digits),
                                                   (own.max_exponent - 1 + least) * unit);
  return select(is_number(x), code, x.constant(sign - unit / 2)) -
         integer_in_bits(sign_bit(x).shifted(half_bits - x.bits()));
}

}  // namespace

Lanes decoded(const Lanes& elements, ScalarType type) {
  return is_half(type) ? from_halves(elements, info_of(type).stored_format) : elements;
}

Lanes encoded(const Lanes& x, ScalarType type) {
  if (is_half(type)) return to_halves(x, info_of(type).stored_format);
  const std::optional<IntegerRange> range = range_of(type);
  if (!range) return x;
  const auto lowest = static_cast<double>(range->lowest);
  return at_most(at_least(lowest == 0 ? x : select(is_number(x), x, x.constant(0)), lowest),
                 static_cast<double>(range->highest));
}

}  // namespace volute
