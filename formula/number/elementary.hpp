// The functions that a formula's scalars may call, to the last bits of a Real.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formula/number/complex.hpp"

namespace volute {

/// Real arguments and imaginary ones are exact at the multiples of π/12, which include all angles
/// with a rational sine or cosine.
Complex exp(const Complex& z);
Complex cos(const Complex& z);
Complex sin(const Complex& z);

/// The principal values. Negative reals lie on the upper side of the cut.
Complex sqrt(const Complex& z);
Complex pow(const Complex& base, const Complex& exponent);
Complex log(const Complex& z);
Real arg(const Complex& z);

/// exp(2πi·turns).
Complex turned_by(const Real& turns);

/// The first digits after the point of 2^exponent/2π in base 2^bits, each within half the base of
/// zero. They may have up to 1280 bits in all, and the exponent is at most 0.
std::vector<double> digits_of_turns_in_radian(int exponent, int bits, int count);

/// The function of one number that formulas call so, if there is one.
std::optional<Complex> elementary_function(std::string_view name, const Complex& z);

}  // namespace volute
