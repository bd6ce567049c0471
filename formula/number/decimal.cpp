#include "formula/number/decimal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace volute {
namespace {

/// x · 10^exponent.
Real shifted(const Real& x, std::int64_t exponent) {
  const Real power = raised(Real(10), std::abs(exponent));
  if (x == 0 || !is_finite(power)) return x == 0 ? x : power;
  return exponent < 0 ? x / power : x * power;
}

struct Digits {
  std::string text;
  /// The first digit counts 10^exponent.
  int exponent;
};

/// For a finite x > 0.
Digits digits_of(const Real& x, int count) {
  constexpr int lower_digits = 11;
  const Real lower_unit = 1e11, limit = raised(Real(10), count);
  auto exponent = static_cast<int>(std::floor((exponent_of(x) - 1.5) * std::log10(2.0)));
  Real whole = round(shifted(x, count - 1 - exponent));
  while (whole >= limit) whole = round(shifted(x, count - 1 - ++exponent));
  const Real upper = floor(whole / lower_unit);
  const std::string text =
      fmt::format("{:0{}}{:0{}}", static_cast<std::int64_t>(upper), count,
                  static_cast<std::int64_t>(whole - upper * lower_unit), lower_digits);
  return {text.substr(text.size() - count), exponent};
}

std::string with_point(const std::string& digits, std::size_t before) {
  return before >= digits.size() ? digits + std::string(before - digits.size(), '0')
                                 : digits.substr(0, before) + '.' + digits.substr(before);
}

std::string with_exponent(const Digits& digits) {
  return fmt::format("{}e{:+03}", with_point(digits.text, 1), digits.exponent);
}

}  // namespace

Real from_decimal(std::string_view text) {
  constexpr std::int64_t beyond_all_exponents = std::int64_t{1} << 40;
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  std::int64_t exponent = 0;
  for (const char digit : text.substr(mark)) {
    if (digit >= '0' && digit <= '9')
      exponent = std::min(10 * exponent + (digit - '0'), beyond_all_exponents);
  }
  if (text.find('-', mark) != std::string_view::npos) exponent = -exponent;

  Real whole;
  bool in_fraction = false;
  for (const char digit : text.substr(0, mark)) {
    if (digit == '.') {
      in_fraction = true;
    } else if (exponent_of(whole) <= Real::digits) {
      whole = whole * 10 + (digit - '0');
      exponent -= in_fraction ? 1 : 0;
    } else {
      exponent += in_fraction ? 0 : 1;
    }
  }
  return shifted(whole, exponent);
}

std::string scientific(const Real& x, int digits) {
  if (x == 0 || !is_finite(x)) return fmt::format("{:.{}e}", static_cast<double>(x), digits - 1);
  return (x < 0 ? "-" : "") + with_exponent(digits_of(abs(x), digits));
}

std::string to_string(const Real& x, int digits) {
  if (x == 0 || !is_finite(x)) return fmt::format("{}", static_cast<double>(x));
  Digits all = digits_of(abs(x), digits);
  all.text.erase(all.text.find_last_not_of('0') + 1);
  const std::string sign = x < 0 ? "-" : "";
  if (all.exponent < -4 || all.exponent >= digits) return sign + with_exponent(all);
  const int zeros = std::max(-all.exponent, 0);
  return sign + with_point(std::string(zeros, '0') + all.text, all.exponent + zeros + 1);
}

}  // namespace volute
