#pragma once

#include "rewrite/sigma/grid.hpp"

namespace volute {

/// Puts gaps into the shared buffers where that shortens the queues at the banks, and lays them out
/// again. The input and the output get gaps between their units only.
void pad_shared(Launch& launch, Precision precision);

}  // namespace volute
