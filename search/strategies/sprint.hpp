// A timed search for budgets of milliseconds. The other strategies need a tenth of a second or more
// to start, for the untimed default and for the exact results that they check candidates against.
#pragma once

#include "search/space/candidate.hpp"

namespace volute {

struct SprintResult {
  Ruletree winner;
  /// Of one run, if there was time to race it.
  std::optional<double> seconds{};
};

/// Races the quick planner's trees, and then other schedules of the fastest, as machine code. It
/// leaves the time to generate the winner, and is the quick plan if that leaves too little.
SprintResult sprint(const Problem& problem, double budget_seconds, DagCache& dags);

}  // namespace volute
