// These use only what IEEE 754 rounds correctly, and Volute is compiled without contraction.
#include "formula/number/reproducible.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace volute::reproducible {

double log2(double x) {
  if (!(x > 0 && std::isfinite(x))) return std::log2(x);
  int exponent = 0;
  std::frexp(x * std::numbers::sqrt2 / 2, &exponent);
  // ln m = 2·(t + t³/3 + t⁵/5 + …), where |t| < 0.18 for an m between √½ and √2.
  const double m = std::ldexp(x, -exponent), t = (m - 1) / (m + 1);
  double series = 0;
  for (int k = 21; k > 0; k -= 2) series = series * t * t + 1.0 / k;
  return exponent + 2 * std::numbers::log2e * t * series;
}

double pow(double base, double exponent) {
  constexpr double beyond_the_range = 2000;
  const double power = std::clamp(exponent * log2(base), -beyond_the_range, beyond_the_range);
  if (std::isnan(power)) return power;
  const double whole = std::round(power), rest = (power - whole) * std::numbers::ln2;
  double series = 1;
  for (int k = 14; k > 0; --k) series = 1 + series * rest / k;
  return std::ldexp(series, static_cast<int>(whole));
}

double hypot(double a, double b) {
  const double larger = std::max(std::abs(a), std::abs(b));
  if (larger == 0 || std::isinf(larger)) return larger;
  int exponent = 0;
  std::frexp(larger, &exponent);
  const double x = std::ldexp(a, -exponent), y = std::ldexp(b, -exponent);
  return std::ldexp(std::sqrt(x * x + y * y), exponent);
}

}  // namespace volute::reproducible
