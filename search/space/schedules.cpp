#include "search/space/schedules.hpp"

#include <algorithm>

namespace volute {
namespace {

/// Up to these sizes, data in registers is the first guess, and still worth a try.
constexpr Size usual_register_vectors = 32;
constexpr Size most_register_vectors = 128;

/// Whether the data and its twiddles outgrow the second-level cache.
bool is_large(const Problem& problem) {
  return 2 * problem.data_bytes() >= Caches::second_level_bytes;
}

std::vector<Choice> choices_on_gpu(const Problem& problem) {
  if (problem.objective == Objective::Operations) return {};
  return {Choice::Busy,     Choice::Lean,   Choice::Crowded,  Choice::Sparse,
          Choice::Buffered, Choice::Direct, Choice::Computed, Choice::Tableless};
}

}  // namespace

std::vector<Choice> free_choices(const Problem& problem) {
  const Target& target = problem.target;
  if (target.is_gpu()) return choices_on_gpu(problem);
  const bool timed = problem.objective == Objective::Time, vectors = target.lanes() > 1;
  const Size bytes = problem.data_bytes(),
             length = vectors ? ceil_div(problem.transform_bytes(), target.isa->vector_bytes) : 0;
  std::vector<Choice> choices;
  const auto offer = [&](bool matters, std::initializer_list<Choice> more) {
    if (matters) choices.insert(choices.end(), more);
  };
  offer(timed && (4 * bytes > Caches::first_level_bytes || target.threads > 1),
        {Choice::DepthFirst});
  offer(vectors && length <= most_register_vectors, {Choice::Registers});
  offer(vectors &&
            (!is_power_of_two(bytes) || problem.formula.linearity() != Linearity::ComplexMatrix),
        {Choice::Overlap});
  offer(target.lanes() > target.block_lanes() &&
            (length <= 8 || target.lanes() > 2 * target.block_lanes()),
        {Choice::Narrow});
  offer(target.isa->duplicating_loads, {Choice::Compact});
  offer(vectors, {Choice::Pairs, Choice::Blocked, Choice::Planar});
  offer(timed, {Choice::Buffered, Choice::LoadsFirst});
  offer(timed && (is_large(problem) || target.threads > 1), {Choice::Tiled});
  offer(problem.objective != Objective::Operations && is_large(problem), {Choice::Factored});
  offer(timed && vectors && is_large(problem), {Choice::Prefetch});
  offer(target.threads > 1, {Choice::Serial});
  return choices;
}

std::vector<Schedule> starting_schedules(const Problem& problem) {
  const Size vector_bytes = problem.target.isa->vector_bytes, bytes = problem.data_bytes();
  const bool small_code = problem.objective == Objective::Bytes;
  if (problem.target.is_gpu()) return {{Choice::Computed}};
  Schedule common;
  if ((bytes > Caches::first_level_bytes || problem.target.threads > 1) && !small_code)
    common = {Choice::DepthFirst};
  if (problem.transform_bytes() > Caches::second_level_bytes &&
      problem.objective != Objective::Operations)
    common = common | Schedule{Choice::Tiled, Choice::Factored, Choice::Prefetch};
  if (vector_bytes == 0) return {common};
  if (problem.transform_bytes() <= usual_register_vectors * vector_bytes && !small_code)
    common = {Choice::Registers};
  const bool compact = problem.target.isa->duplicating_loads &&
                       (small_code || 4 * bytes > Caches::first_level_bytes);
  return {common | Schedule{Choice::Blocked},
          common | Schedule{Choice::Pairs} | (compact ? Schedule{Choice::Compact} : Schedule{})};
}

std::vector<Schedule> variations(Schedule schedule, const Problem& problem) {
  std::vector<Schedule> schedules;
  for (const Choice choice : free_choices(problem))
    schedules.push_back(schedule ^ Schedule{choice});
  if (problem.target.lanes() > 1) {
    for (const Choice other : {Choice::Planar, Choice::Pairs})
      schedules.push_back(schedule ^ Schedule{Choice::Blocked, other});
  }
  return schedules;
}

std::vector<Schedule> predictable_variations(Schedule schedule, const Problem& problem) {
  const bool pairs = schedule.has(Choice::Pairs), registers = schedule.has(Choice::Registers);
  std::vector<Schedule> schedules = variations(schedule, problem);
  std::erase_if(schedules, [&](Schedule other) {
    const Schedule change = schedule ^ other;
    // What wasted sectors cost depends on the caches, which the model of a GPU hardly knows.
    if (problem.target.is_gpu()) return change.has(Choice::Direct);
    if (change == Schedule{Choice::Overlap}) return registers;
    if (change == Schedule{Choice::Compact}) return registers || !pairs;
    if (change == Schedule{Choice::Blocked, Choice::Planar}) return pairs;
    return !change.has(Choice::DepthFirst) && !change.has(Choice::Registers) &&
           !change.has(Choice::Narrow) && !change.has(Choice::Tiled) &&
           !change.has(Choice::Factored) && !change.has(Choice::Prefetch) &&
           !change.has(Choice::Serial);
  });
  return schedules;
}

}  // namespace volute
