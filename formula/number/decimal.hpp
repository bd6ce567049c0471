// A Real in decimal digits, and back. Up to 22 digits survive the round trip.
#pragma once

#include <string>
#include <string_view>

#include "formula/number/real.hpp"

namespace volute {

constexpr int decimal_digits = 22;

/// For digits with an optional point and an optional exponent, as in 1.5e-3.
Real from_decimal(std::string_view text);

/// With so many significant digits, as in -1.50e-03.
std::string scientific(const Real& x, int digits = decimal_digits);

/// As printf's %g: without zeros at the end, and without an exponent if that is small.
std::string to_string(const Real& x, int digits = decimal_digits);

}  // namespace volute
