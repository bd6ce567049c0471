// Which circulants are computed by direct sums, and which may go through a DFT.
#pragma once

#include <vector>

#include "formula/number/scalar.hpp"

namespace volute {

/// The most taps other than zero that one codelet adds up.
constexpr Size most_direct_taps = 64;

/// Whether this power of the filter is short enough for direct sums, and has a tap so small beside
/// the largest that the rounding errors of a DFT in f32 could change it by a thousandth.
bool needs_direct_sums(const std::vector<Scalar>& taps, Size exponent = 1);

}  // namespace volute
