// The mapping of loops to a GPU. It divides a program into launches, so that as few bytes as
// possible go through global memory.
#pragma once

#include <optional>

#include "rewrite/sigma/grid.hpp"

namespace volute {

/// All the way from a fully expanded formula to launches. The arrays are those of one transform,
/// with the distance to the next.
Grid to_grid(const Formula& expansion, const Arrays& arrays, const Target& target);

/// One launch whose input and output are contiguous at the start of shared memory. Nothing if the
/// formula does not fit in a block.
std::optional<Grid> to_block(const Formula& expansion, const Arrays& arrays, const Target& target);

}  // namespace volute
