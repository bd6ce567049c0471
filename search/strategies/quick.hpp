// The least planning that still gives good code. It tries few splits of each size, keeps one tree
// for each subproblem, and lowers nothing. What it has solved, it remembers for the next request.
#pragma once

#include "search/space/candidate.hpp"

namespace volute {

/// The result depends on the problem alone.
SearchPoint quick_plan(const Problem& problem);

/// The same for a given schedule. Without `short_code`, it may take codelets of twice the size.
SearchPoint quick_plan(const Problem& problem, const Schedule& schedule, bool short_code);

/// Frees what it remembers.
void forget_quick_plans();

}  // namespace volute
