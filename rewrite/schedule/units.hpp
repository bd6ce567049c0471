// From a run of stages to a launch: its units, and what each thread loads and stores.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "rewrite/schedule/parallel_dims.hpp"
#include "rewrite/sigma/grid.hpp"

namespace volute {

/// Consecutive stages of a program.
struct Run {
  const Program& program;
  std::span<const Stage* const> stages;
  /// Whether a buffer lives in shared memory, because nothing outside the run needs it.
  std::function<bool(BufferId)> is_inner;
};

// These give launches whose blocks have yet to be laid out.

/// A unit is what fixing the parallel dimensions leaves of a transform; without parallel dimensions
/// it is all of it. With parallel dimensions, each stage has to read what the one before it wrote.
/// Nothing if the parts turn out not to be independent.
std::optional<Launch> in_units(const Run& run, std::vector<ParallelDim> dims);

/// A unit is one iteration of a loop nest. That needs no shared memory, and always works.
Launch in_iterations(const Program& program, const Stage& stage, const LoopNest& nest);

}  // namespace volute
