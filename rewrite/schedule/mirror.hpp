#pragma once

#include <vector>

#include "machine/isa.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

/// What estimate_work() gives for a loop nest after the pass join_mirror_images.
double work_with_mirror_images(const LoopNest& nest, Schedule schedule, const Target& target);

}  // namespace volute
