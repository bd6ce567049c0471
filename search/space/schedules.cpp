#include "search/space/schedules.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace volute {
namespace {

/// Up to these sizes, data in registers is the first guess, and still worth a try.
constexpr Size usual_register_vectors = 32;
constexpr Size most_register_vectors = 128;

/// How far a search takes a number from the usual one.
constexpr std::int32_t least_percent = 25;
constexpr std::int32_t most_percent = 400;
constexpr std::int32_t least_bytes = 2048;
constexpr std::int32_t most_bytes = 1 << 17;

bool leaves_first_level(const Problem& problem) {
  return problem.data_bytes() > problem.target.machine->caches.first_level_bytes;
}

/// Transforms fill vectors by themselves, but a listed matrix or permutation needs shuffles.
bool has_listed_matrix(const Formula& formula) {
  return formula.is<spl::Matrix>() || formula.is<spl::Permutation>() ||
         std::ranges::any_of(formula.operands(), has_listed_matrix);
}

/// Whether a batch has a few vectors' worth of transforms, of which one stays near the first level.
bool may_run_abreast(const Problem& problem) {
  constexpr Size fewest_groups = 4;
  const Target& target = problem.target;
  return problem.objective == Objective::Time && target.lanes() > 1 && !target.is_fixed_point() &&
         has_listed_matrix(problem.formula) && problem.arrays.interleaved_transforms() == 1 &&
         problem.arrays.in.transforms() >= fewest_groups * target.lanes() &&
         problem.transform_bytes() * target.lanes() <= 2 * target.machine->caches.first_level_bytes;
}

/// Whether the parameter can make a difference to code for a processor.
bool matters(Parameter parameter, const Problem& problem) {
  const Target& target = problem.target;
  const bool timed = problem.objective == Objective::Time, vectors = target.lanes() > 1;
  const Size bytes = problem.data_bytes(),
             length = vectors ? ceil_div(problem.transform_bytes(), target.isa->vector_bytes) : 0;
  if (problem.sharers > 1 && parameter != Parameter::Factored && parameter != Parameter::Serial)
    return false;
  if (target.isa->microcontroller)
    return parameter == Parameter::Pairs || parameter == Parameter::Blocked ||
           parameter == Parameter::Overlap ||
           (parameter == Parameter::Serial && target.threads > 1);
  switch (parameter) {
    case Parameter::Prescaled: return target.is_fixed_point();
    case Parameter::Shared:
    case Parameter::Unroll:
    case Parameter::Aligned:
    case Parameter::Ahead:
    // It needs other trees, so a search starts with it or without it.
    case Parameter::Abreast: return false;
    case Parameter::DepthFirst:
      return timed && (4 * bytes > target.machine->caches.first_level_bytes || target.threads > 1);
    case Parameter::Registers:
      return vectors && length <= most_register_vectors && !target.isa->hasty_allocator;
    case Parameter::Overlap:
      return vectors &&
             (!is_power_of_two(bytes) || problem.formula.linearity() != Linearity::ComplexMatrix);
    case Parameter::VectorBytes:
      return target.lanes() > target.block_lanes() &&
             (length <= 8 || target.lanes() > 2 * target.block_lanes());
    case Parameter::Compact: return target.isa->duplicating_loads;
    case Parameter::Pairs:
    case Parameter::Blocked:
    case Parameter::Planar: return vectors;
    case Parameter::Tiled: return timed && (leaves_first_level(problem) || target.threads > 1);
    case Parameter::Factored:
      return problem.objective != Objective::Operations && leaves_first_level(problem) &&
             !target.is_fixed_point();
    case Parameter::Streamed:
    case Parameter::Prefetch: return timed && vectors && leaves_first_level(problem);
    case Parameter::Serial: return target.threads > 1;
    default: return timed;
  }
}

/// What a search changes for one stage, and for the stages of a subtree.
constexpr std::array stage_parameters{
    Parameter::Pairs,      Parameter::VectorBytes, Parameter::Blocked,  Parameter::Compact,
    Parameter::LoadsFirst, Parameter::Interleaved, Parameter::Buffered, Parameter::Overlap,
    Parameter::Factored,   Parameter::Prefetch};
constexpr std::array subtree_parameters{Parameter::Pairs, Parameter::Registers,
                                        Parameter::DepthFirst, Parameter::Tiled};

/// The settings that differ from what holds for a parameter: off, on, and half or twice its number.
std::vector<Amount> other_amounts(Parameter parameter, const Schedule& schedule) {
  const ParameterInfo& info = all_parameters.at(static_cast<std::size_t>(parameter));
  std::vector<Amount> others;
  if (!schedule.has(parameter)) {
    std::ranges::remove_copy(info.tried, std::back_inserter(others), Amount::off());
    return others;
  }
  others.push_back(Amount::off());
  const auto [kind, value] = schedule[parameter].value_or(Amount{});
  const auto [least, most] = kind == Amount::Kind::Percent ? std::pair(least_percent, most_percent)
                                                           : std::pair(least_bytes, most_bytes);
  for (const std::int32_t scaled : {value / 2, std::min(value, most) * 2}) {
    if (!info.unit.empty() && scaled >= least && scaled <= most) others.push_back({kind, scaled});
  }
  return others;
}

/// Adds the search points with another setting at one of the nodes below `path`.
void vary_below(const SearchPoint& point, Path& path, const Schedule& holding,
                const Problem& problem, std::vector<SearchPoint>& points) {
  const Ruletree parent = subtree_at(point.structure, path);
  if (parent->schedule.has(Parameter::Unroll)) return;
  for (path.push_back(0); path.back() < parent->children.size(); ++path.back()) {
    const Ruletree& node = parent->children[path.back()];
    const Schedule own = holding | node->schedule;
    std::span<const Parameter> parameters = subtree_parameters;
    if (node->schedule.has(Parameter::Unroll)) parameters = stage_parameters;
    for (const Parameter parameter : parameters) {
      if (parameter != Parameter::Registers && !matters(parameter, problem)) continue;
      for (const Amount amount : other_amounts(parameter, own)) {
        const Ruletree varied = with_schedule(node, Schedule().with(parameter, amount));
        points.push_back({replaced(point.structure, path, varied), point.schedule});
      }
    }
    vary_below(point, path, own, problem, points);
  }
  path.pop_back();
}

}  // namespace

std::vector<Schedule> free_settings(const Problem& problem) {
  using enum ParameterInfo::Targets;
  const bool gpu = problem.target.is_gpu();
  std::vector<Schedule> settings;
  for (const ParameterInfo& info : all_parameters) {
    if (info.targets == (gpu ? Processors : Gpus) ||
        !(gpu ? problem.objective != Objective::Operations : matters(info.parameter, problem)))
      continue;
    for (const Amount amount : info.tried) {
      if (amount != Amount::off()) settings.push_back(Schedule().with(info.parameter, amount));
    }
  }
  return settings;
}

Schedule standing_settings(const Problem& problem) {
  const Target& target = problem.target;
  if (problem.sharers > 1 && !target.is_gpu()) return {Parameter::Shared};
  // The wider the vectors, the more of them span two lines. Within the first-level cache, that
  // costs less than a third array would.
  const bool aligns = problem.objective == Objective::Time && !target.is_gpu() &&
                      4 * problem.data_bytes() * target.isa->vector_bytes >
                          target.machine->caches.first_level_bytes * Caches::line_bytes;
  return aligns && !target.isa->microcontroller ? Schedule{Parameter::Aligned} : Schedule{};
}

std::vector<Schedule> starting_schedules(const Problem& problem) {
  const Size vector_bytes = problem.target.isa->vector_bytes, bytes = problem.data_bytes();
  const bool small_code =
      problem.objective == Objective::Bytes || problem.objective == Objective::Ram;
  if (problem.target.is_gpu()) return {{Parameter::Computed}};
  Schedule common = standing_settings(problem);
  if (problem.target.isa->microcontroller)
    return {common.with(Parameter::Blocked), common.with(Parameter::Pairs)};
  if ((bytes > problem.target.machine->caches.first_level_bytes || problem.target.threads > 1) &&
      !small_code)
    common = common.with(Parameter::DepthFirst);
  if (problem.transform_bytes() > problem.target.machine->caches.second_level_bytes &&
      problem.objective != Objective::Operations)
    common = common | Schedule{Parameter::Tiled, Parameter::Factored, Parameter::Prefetch};
  if (vector_bytes == 0) return {common};
  // Codelets of one kind recur more often, and so do those without tails.
  if (problem.sharers > 1 && !problem.target.is_fixed_point())
    return {common | Schedule{Parameter::Pairs, Parameter::Overlap}};
  if (2 * problem.transform_bytes() >= problem.target.machine->caches.last_level_bytes &&
      problem.objective == Objective::Time)
    common = common.with(Parameter::Streamed);
  if (problem.transform_bytes() <= usual_register_vectors * vector_bytes && !small_code &&
      !problem.target.isa->hasty_allocator)
    common = {Parameter::Registers};
  common = common | standing_settings(problem);
  if (problem.target.is_fixed_point()) common = common.with(Parameter::Prescaled);
  if (problem.objective == Objective::Time) common = common.with(Parameter::Interleaved);
  const bool compact = problem.target.isa->duplicating_loads &&
                       (small_code || 4 * bytes > problem.target.machine->caches.first_level_bytes);
  std::vector<Schedule> schedules{common | Schedule{Parameter::Blocked}};
  if (may_run_abreast(problem))
    schedules.push_back(schedules.front().with(Parameter::Registers, std::nullopt) |
                        Schedule{Parameter::Abreast, Parameter::DepthFirst, Parameter::Planar});
  schedules.push_back(common | Schedule{Parameter::Pairs} |
                      (compact ? Schedule{Parameter::Compact} : Schedule{}));
  return schedules;
}

std::vector<Schedule> variations(Schedule schedule, const Problem& problem) {
  std::vector<Schedule> schedules;
  for (const Schedule& setting : free_settings(problem)) schedules.push_back(schedule ^ setting);
  if (matters(Parameter::Pairs, problem)) {
    for (const Parameter other : {Parameter::Planar, Parameter::Pairs})
      schedules.push_back(schedule ^ Schedule{Parameter::Blocked, other});
  }
  return schedules;
}

std::vector<SearchPoint> neighbours(const SearchPoint& point, const Problem& problem) {
  const auto& [tree, schedule] = point;
  std::vector<SearchPoint> points;
  for (const Schedule& other : variations(schedule, problem)) points.push_back({tree, other});
  for (const ParameterInfo& info : all_parameters) {
    if (!schedule.has(info.parameter)) continue;
    for (const Amount amount : other_amounts(info.parameter, schedule)) {
      if (amount != Amount::off()) points.push_back({tree, schedule.with(info.parameter, amount)});
    }
  }
  Path root;
  if (!problem.target.is_gpu()) vary_below(point, root, schedule, problem, points);
  return points;
}

std::vector<Schedule> predictable_variations(Schedule schedule, const Problem& problem) {
  const bool pairs = schedule.has(Parameter::Pairs), registers = schedule.has(Parameter::Registers);
  std::vector<Schedule> schedules = variations(schedule, problem);
  std::erase_if(schedules, [&](Schedule other) {
    const Schedule change = schedule ^ other;
    // What wasted sectors and tables cost depends on the caches, which the model of a GPU hardly
    // knows, and only ptxas can say how many blocks fit without spills.
    if (problem.target.is_gpu())
      return change.has(Parameter::Direct) || change.has(Parameter::ResidentBlocks) ||
             other[Parameter::Computed] != schedule[Parameter::Computed];
    // Whole tables would be as large as the data.
    if (!other.has(Parameter::Factored) && schedule.has(Parameter::Factored) &&
        problem.transform_bytes() > problem.target.machine->caches.last_level_bytes)
      return true;
    // All of a tile would be unrolled.
    if (other.has(Parameter::Registers) && other.has(Parameter::Tiled)) return true;
    if (change == Schedule{Parameter::Overlap}) return registers;
    if (change == Schedule{Parameter::Compact}) return registers || !pairs;
    // In fixed point, the model overrates what planar data saves in conflicts.
    if (change == Schedule{Parameter::Blocked, Parameter::Planar})
      return pairs ||
             (problem.target.is_fixed_point() && problem.arrays.in.domain == Domain::Complex);
    return !change.has(Parameter::DepthFirst) && !change.has(Parameter::Registers) &&
           !change.has(Parameter::VectorBytes) && !change.has(Parameter::Tiled) &&
           !change.has(Parameter::Factored) && !change.has(Parameter::Prefetch) &&
           !change.has(Parameter::Serial) && !change.has(Parameter::Prescaled);
  });
  return schedules;
}

}  // namespace volute
