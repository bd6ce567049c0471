#pragma once

#include "rewrite/sigma/loops.hpp"

namespace volute {

/// The pass tidy_loops, for one loop nest.
void tidy(LoopNest& nest);

}  // namespace volute
