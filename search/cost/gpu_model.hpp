// The cost model of a GPU: occupancy and traffic.
//
// A block needs three things of its multiprocessor: issue slots, the data path of shared memory and
// the first-level cache, and its share of the memory bandwidth. The scarcest sets the pace, if
// enough other blocks are resident to fill the time in which this one waits. docs/cuda.md says
// how well that predicts timings.
#pragma once

#include "codegen/simd/code.hpp"
#include "search/cost/model.hpp"

namespace volute {

struct GpuForecast {
  /// Of one multiprocessor, for each transform of a large batch.
  double cycles = 0;
  /// The counts behind that, for a strategy that fits weights of its own.
  Workload workload{};
};

GpuForecast forecast_on_gpu(const Code& code);

}  // namespace volute
