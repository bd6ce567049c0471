// The floating-point formats of 16 bits, for which C++20 has no types.
#pragma once

#include <cstdint>

#include "formula/number/float_format.hpp"

namespace volute {

constexpr FloatFormat binary16{11, 16};
constexpr FloatFormat bfloat16{8, 128};

double from_half(std::uint16_t bits, const FloatFormat& format);

/// The nearest, with ties to even.
std::uint16_t to_half(double value, const FloatFormat& format);

}  // namespace volute
