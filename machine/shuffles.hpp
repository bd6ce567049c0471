// The shuffles of each instruction set, for blocks of so many lanes, cheapest first.
#pragma once

#include <vector>

#include "machine/isa.hpp"

namespace volute {

std::vector<Shuffle> sse2_shuffles(Size block_lanes);
std::vector<Shuffle> avx_shuffles(Size block_lanes);
std::vector<Shuffle> neon_shuffles(Size block_lanes);
std::vector<Shuffle> helium_shuffles(Size block_lanes);

// On the integers of fixed point.

std::vector<Shuffle> avx_integer_shuffles(Size block_lanes);
std::vector<Shuffle> neon_integer_shuffles(Size block_lanes);

}  // namespace volute
