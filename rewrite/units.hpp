// From a run of stages to a launch: its units, and what each thread loads and stores.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "rewrite/grid.hpp"
#include "rewrite/strands.hpp"

namespace volute {

/// Consecutive stages of a program.
struct Run {
  const Program& program;
  std::span<const Stage* const> stages;
  /// Whether a vector lives in shared memory, because nothing outside the run needs it.
  std::function<bool(VectorId)> is_inner;
};

// These give launches whose blocks have yet to be laid out.

/// A unit is what fixing the strands leaves of a transform; without strands it is all of it. With
/// strands, each stage has to read what the one before it wrote. Nothing if the parts turn out not
/// to be independent.
std::optional<Launch> in_units(const Run& run, std::vector<Strand> strands);

/// A unit is one iteration of a piece. That needs no shared memory, and always works.
Launch in_iterations(const Program& program, const Stage& stage, const Piece& piece);

}  // namespace volute
