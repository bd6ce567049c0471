// A Map next to a stage becomes part of that stage's body, so that it costs no pass over the data.
#pragma once

#include "rewrite/lower/factors.hpp"
#include "rewrite/lower/merge.hpp"

namespace volute {

/// As merge_before() and merge_after(). A Map of several arguments merges only on the side of the
/// gather, where one iteration can fetch them all.
bool merge_pointwise(Program& program, Side side, const Factor& map);

}  // namespace volute
