#include "formula/number/half.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace volute {
namespace {

constexpr int half_sign = 0x8000;

int infinite_half(const FloatFormat& format) {
  return (2 * format.max_exponent - 1) << (format.digits - 1);
}

}  // namespace

double from_half(std::uint16_t bits, const FloatFormat& format) {
  using Limits = std::numeric_limits<double>;
  const int magnitude = bits % half_sign, one = 1 << (format.digits - 1);
  const int exponent = std::max(magnitude / one, 1);
  const double value = magnitude > infinite_half(format) ? Limits::quiet_NaN()
                       : magnitude == infinite_half(format)
                           ? Limits::infinity()
                           : std::ldexp(magnitude - (exponent - 1) * one,
                                        exponent - format.max_exponent - format.digits + 2);
  return bits >= half_sign ? -value : value;
}

std::uint16_t to_half(double value, const FloatFormat& format) {
  const int one = 1 << (format.digits - 1), least = 2 - format.max_exponent;
  int magnitude = infinite_half(format) + (std::isnan(value) ? one / 2 : 0);
  if (std::abs(value) < std::ldexp(1, format.max_exponent)) {
    const int exponent = value == 0 ? least : std::max(std::ilogb(value), least);
    // A significand that rounds up to two carries into the exponent.
    magnitude =
        (exponent - least) * one +
        static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), format.digits - 1 - exponent)));
  }
  return static_cast<std::uint16_t>(magnitude + (std::signbit(value) ? half_sign : 0));
}

}  // namespace volute
