#pragma once

#include "rewrite/sigma/grid.hpp"

namespace volute {

/// Gives the buffers between launches their places in the scratch memory of a transform. Those
/// that no launch needs together take turns in one slab.
void assign_work(Grid& grid, Precision precision);

}  // namespace volute
