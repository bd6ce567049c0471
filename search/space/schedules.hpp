// Schedules: the choices that hold for a whole formula.
#pragma once

#include <vector>

#include "search/problem.hpp"

namespace volute {

/// The choices that can make a difference to the problem. Any set of them is a schedule.
std::vector<Choice> free_choices(const Problem& problem);

/// The first guesses.
std::vector<Schedule> starting_schedules(const Problem& problem);

/// The schedules that differ from this one in one respect.
std::vector<Schedule> variations(Schedule schedule, const Problem& problem);

/// Those among them whose effect the cost model can see.
std::vector<Schedule> predictable_variations(Schedule schedule, const Problem& problem);

}  // namespace volute
