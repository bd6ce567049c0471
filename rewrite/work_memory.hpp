#pragma once

#include "rewrite/grid.hpp"

namespace volute {

/// Gives the vectors between launches their places in the scratch memory of a transform. Those
/// that no launch needs together take turns in one buffer.
void assign_work(Grid& grid, Precision precision);

}  // namespace volute
