// Schedules: which settings a search tries, and where.
#pragma once

#include <vector>

#include "search/space/candidate.hpp"

namespace volute {

/// The settings that can make a difference to the problem.
std::vector<Schedule> free_settings(const Problem& problem);

/// Those that every search point has, because their gain is in calls that no search times.
Schedule standing_settings(const Problem& problem);

/// The first guesses: with vectors, one for separate parts and then one for pairs.
std::vector<Schedule> starting_schedules(const Problem& problem);

/// The schedules that differ from this one in one respect.
std::vector<Schedule> variations(Schedule schedule, const Problem& problem);

/// The search points that differ from this one in its schedule, in the number of a parameter that
/// is on, or in a setting of one stage or subtree.
std::vector<SearchPoint> neighbours(const SearchPoint& point, const Problem& problem);

/// The variations whose effect the cost model can see.
std::vector<Schedule> predictable_variations(Schedule schedule, const Problem& problem);

}  // namespace volute
