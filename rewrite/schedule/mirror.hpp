#pragma once

#include <vector>

#include "machine/isa.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

/// The pass join_mirror_images, for one loop nest: it gives the loop nest as it is, unless that
/// costs more.
std::vector<LoopNest> with_mirror_images(const LoopNest& nest, Schedule schedule,
                                         const Target& target);

}  // namespace volute
