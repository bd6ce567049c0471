#include "rewrite/schedule/launches.hpp"

#include <algorithm>
#include <limits>

#include "rewrite/identities/identities.hpp"
#include "rewrite/lower/caller_arrays.hpp"
#include "rewrite/lower/lower.hpp"
#include "rewrite/passes.hpp"
#include "rewrite/schedule/blocks.hpp"
#include "rewrite/schedule/padding.hpp"
#include "rewrite/schedule/requests.hpp"
#include "rewrite/schedule/shared_memory.hpp"
#include "rewrite/schedule/units.hpp"
#include "rewrite/schedule/work_memory.hpp"
#include "rewrite/sigma/lifetimes.hpp"

namespace volute {
namespace {

/// The longest run that is cut into units smaller than a transform.
constexpr Size most_stages_of_run = 10;
/// What a launch costs a transform beside its traffic, in bytes, so that fewer win a tie.
constexpr double launch_overhead = 64;
/// A block that asks for more shared memory than it gets anyway has few neighbours to hide behind.
constexpr double price_of_large_blocks = 1.1;

/// In place, whether no transform writes where another one reads.
bool transforms_keep_apart(const Arrays& arrays) {
  const auto& [in, out, in_place, diagonals] = arrays;
  if (!in_place) return true;
  return in.batch.stride == out.batch.stride &&
         (in.batch.stride >= std::max(in.span(), out.span()) ||
          (in.domain == out.domain && in.rows == out.rows && in.columns == out.columns));
}

/// Some steps, and the bytes that they cost each transform.
struct Plan {
  std::vector<GridStep> steps;
  double cost = 0;
};

class Planner {
 public:
  Planner(const Program& program, const Target& target, bool apart)
      : program_(program),
        precision_(target.precision),
        apart_(apart),
        stages_(stages_of(program.steps)),
        lifetimes_(lifetimes_of(program)) {}

  /// `place` is that of the steps' first stage in the program.
  [[nodiscard]] Plan plan(const std::vector<Step>& steps, Size place) const {
    Plan whole;
    Size first = place;
    for (const Step& step : steps) {
      const auto* outer_loop = std::get_if<OuterLoop>(&step.value);
      if (outer_loop == nullptr) {
        ++place;
        continue;
      }
      append(whole, cheapest(first, place));
      Plan body = plan(outer_loop->body, place);
      append(whole, {{{Relaunch{outer_loop->count, std::move(body.steps)}}},
                     static_cast<double>(outer_loop->count) * body.cost});
      first = place += count_of(stages_of(outer_loop->body));
    }
    append(whole, cheapest(first, place));
    return whole;
  }

 private:
  static void append(Plan& plan, Plan more) {
    std::move(more.steps.begin(), more.steps.end(), std::back_inserter(plan.steps));
    plan.cost += more.cost;
  }

  /// For the stages from `first` up to `end`. It finds the best first launch from each stage on,
  /// from the last backwards.
  [[nodiscard]] Plan cheapest(Size first, Size end) const {
    if (first == end) return {};
    if (std::optional<Plan> whole = as_one_launch(first, end, {})) return *whole;
    struct Start {
      Plan plan;
      Size end = 0;
      double cost = 0;
    };
    std::vector<Start> starts(end + 1);
    for (Size from = end - 1; from >= first; --from) {
      Start& best = starts[from] = {.cost = std::numeric_limits<double>::infinity()};
      const auto consider = [&](std::optional<Plan> plan, Size to) {
        const double cost = plan ? plan->cost + starts[to].cost : best.cost;
        if (cost < best.cost) best = {std::move(plan.value()), to, cost};
      };
      std::vector<ParallelDim> dims = parallel_dims_of(*stages_[from]);
      consider(nest_by_nest(*stages_[from]), from + 1);
      for (Size to = from + 1;; ++to) {
        if (to > from + 1 || stages_[from]->nests.size() > 1)
          consider(as_one_launch(from, to, dims), to);
        if (to == std::min(end, from + most_stages_of_run) || !follows_on(to)) break;
        dims = carried(dims, *stages_[to]);
      }
    }
    Plan plan;
    for (Size from = first; from < end; from = starts[from].end)
      append(plan, std::move(starts[from].plan));
    return plan;
  }

  /// Whether a stage reads what the one before it wrote, and no other stage needs that.
  [[nodiscard]] bool follows_on(Size stage) const {
    const BufferId between = stages_[stage]->source;
    return between == stages_[stage - 1]->target && lifetimes_[between].within({stage - 1, stage});
  }

  [[nodiscard]] std::optional<Plan> as_one_launch(Size first, Size end,
                                                  const std::vector<ParallelDim>& dims) const {
    const Run run{program_, std::span(stages_).subspan(first, end - first), [&](BufferId id) {
                    return lifetimes_[id].within({first, end - 1});
                  }};
    bool reads = false, writes = false;
    for (const Stage* stage : run.stages) {
      reads = reads || stage->source == Program::input;
      writes = writes || stage->target == Program::output;
      // A unit is a block's work, even where it needs no shared memory.
      for (const LoopNest& nest : stage->nests) {
        if (nest.trips() * count_of(nest.scatter) * bytes_of(precision_) >
            tiles_of(dims) * Gpu::shared_bytes)
          return std::nullopt;
      }
    }
    std::optional<Launch> launch = reads && writes && !apart_ ? std::nullopt : in_units(run, dims);
    return launch ? plan_of(std::move(*launch)) : std::nullopt;
  }

  [[nodiscard]] Plan nest_by_nest(const Stage& stage) const {
    Plan plan;
    for (const LoopNest& nest : stage.nests) {
      Launch launch = in_iterations(program_, stage, nest);
      launch.joins = !plan.steps.empty();
      append(plan, plan_of(std::move(launch)).value());
    }
    return plan;
  }

  [[nodiscard]] std::optional<Plan> plan_of(Launch launch) const {
    if (!shape_blocks(launch, precision_)) return std::nullopt;
    Traffic traffic;
    for (const Storage storage : {Storage::Input, Storage::Output, Storage::Work})
      traffic += traffic_of(launch, precision_, storage);
    const bool large = launch.shared_length * bytes_of(precision_) > Gpu::plain_shared_bytes;
    const double blocks = static_cast<double>(launch.parts()) / static_cast<double>(launch.units);
    const double cost = blocks * traffic.weight() * (large ? price_of_large_blocks : 1) +
                        (launch.joins ? 0 : launch_overhead);
    return Plan{{{std::move(launch)}}, cost};
  }

  const Program& program_;
  Precision precision_;
  bool apart_;
  std::vector<const Stage*> stages_;
  std::vector<Lifetime> lifetimes_;
};

/// The part of the sectors that the launches move for one side that they do not use.
double waste_of(const Grid& grid, Storage side, Precision precision) {
  Traffic traffic;
  for (const auto& [launch, count] : launches_of(grid))
    traffic += traffic_of(*launch, precision, side);
  return traffic.moved > 0 ? 1 - traffic.used / traffic.moved : 0;
}

Program laid_out(const Program& dense, const Arrays& arrays, Copies copies, const Target& target) {
  Program program = in_arrays(dense, arrays, copies);
  tidy_loops(program, target);
  return program;
}

Grid planned(const Program& dense, const Arrays& arrays, Copies copies, const Target& target) {
  const Program program = laid_out(dense, arrays, copies, target);
  Grid grid{Planner(program, target, transforms_keep_apart(arrays)).plan(program.steps, 0).steps, 0,
            arrays.in_place};
  assign_work(grid, target.precision);
  return grid;
}

void finish(Grid& grid, Precision precision) {
  for_each_launch(grid.steps, [&](Launch& launch) {
    pad_shared(launch, precision);
    place_barriers(launch, grid.in_place);
  });
}

}  // namespace

Grid to_grid(const Formula& expansion, const Arrays& arrays, const Target& target) {
  const Program dense = lower_dense(simplify(expansion), arrays.in.domain, target);
  Copies copies{.out = !transforms_keep_apart(arrays)};
  Grid grid = planned(dense, arrays, copies, target);

  // Where the codelets' own accesses waste sectors, a copy through shared memory reads or writes
  // the caller's array in its own order.
  const auto* root = expansion.as<spl::Tagged>();
  const auto try_copy = [&](Storage side, bool Copies::*copy) {
    const double waste = waste_of(grid, side, target.precision);
    if (waste == 0 || (root != nullptr && root->schedule.has(Choice::Direct))) return;
    Copies more = copies;
    more.*copy = true;
    Grid staged = planned(dense, arrays, more, target);
    if (launches_of(staged).size() > launches_of(grid).size() ||
        waste_of(staged, side, target.precision) > waste / 2)
      return;
    grid = std::move(staged);
    copies = more;
  };
  try_copy(Storage::Input, &Copies::in);
  try_copy(Storage::Output, &Copies::out);
  finish(grid, target.precision);
  return grid;
}

std::optional<Grid> to_block(const Formula& expansion, const Arrays& arrays, const Target& target) {
  const Program dense = lower_dense(simplify(expansion), arrays.in.domain, target);
  // A copy at the end lets the output take the place of an input that is needed for long.
  for (const bool copy : {false, true}) {
    const Program program = laid_out(dense, arrays, {.out = copy}, target);
    const std::vector<const Stage*> stages = stages_of(program.steps);
    const auto is_stage = [](const Step& step) {
      return std::holds_alternative<Stage>(step.value);
    };
    if (!std::all_of(program.steps.begin(), program.steps.end(), is_stage)) break;
    Launch launch = in_units({program, stages, [](BufferId) { return true; }}, {}).value();
    if (!shape_blocks(launch, target.precision)) continue;
    Grid grid{{{std::move(launch)}}};
    finish(grid, target.precision);
    return grid;
  }
  return std::nullopt;
}

}  // namespace volute
