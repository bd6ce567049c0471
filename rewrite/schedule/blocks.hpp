// The shape of a launch's blocks: how many units and threads one has.
#pragma once

#include "rewrite/sigma/grid.hpp"

namespace volute {

/// Chooses the units and the threads of a block, gives the tasks their threads, and lays out shared
/// memory. Gives false if not even one unit fits.
bool shape_blocks(Launch& launch, Precision precision);

/// About how many registers a task takes, in a block of so many threads.
Size registers_of(const Task& task, Size threads, Precision precision);

}  // namespace volute
