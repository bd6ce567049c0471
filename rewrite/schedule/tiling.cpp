#include "rewrite/schedule/tiling.hpp"

#include <algorithm>
#include <numeric>

namespace volute {
namespace {

/// The longest run that is cut into tiles smaller than the whole.
constexpr Size most_stages_of_run = 10;

/// Splits the loops of the loop nest with this number in the run, so that each dimension is a loop,
/// and gives their variables. Nothing if the dimensions do not nest in its loops.
std::optional<std::vector<Variable>> split_out(LoopNest& nest, const ParallelDims& dims,
                                               std::size_t number) {
  std::vector<std::size_t> order(dims.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return dims[a].holders[number] > dims[b].holders[number];
  });
  std::vector<Variable> variables(dims.size());
  for (const std::size_t i : order) {
    const auto [variable, weight] = dims[i].holders[number];
    const Size top = weight * dims[i].extent, extent = loop_of(nest, variable).extent;
    if (extent % top != 0) return std::nullopt;
    if (extent > top) nest = refine(nest, {Refinement::Kind::Split, variable, top}).front();
    variables[i] = weight > 1 ? nest.free_variable() : variable;
    if (weight > 1) nest = refine(nest, {Refinement::Kind::Split, variable, weight}).front();
  }
  return variables;
}

/// Hands these loops of a loop nest to the outer loop, and numbers its own after those of that.
void hoist(LoopNest& nest, const std::vector<Variable>& hoisted, const OuterLoop& outer) {
  const auto around = static_cast<Variable>(nest.outer.size());
  const auto number = [&](Variable v) {
    const auto digit = std::ranges::find(hoisted, v);
    if (digit != hoisted.end()) return outer.digits[digit - hoisted.begin()].variable;
    return v - around + outer.loop.variable + 1;
  };
  substitute(nest, [&](Variable v) {
    return v < around ? std::nullopt
                      : std::optional(Index::variable(number(v), loop_of(nest, v).extent));
  });
  for (Lane& lane : nest.lanes) {
    for (auto& [variable, offset] : lane) variable = number(variable);
  }
  for (Loop& loop : nest.loops) loop.variable = number(loop.variable);
  std::erase_if(nest.loops, [&](const Loop& loop) { return loop.variable < outer.loop.variable; });
  nest.outer.insert(nest.outer.end(), outer.digits.rbegin(), outer.digits.rend());
}

/// The accesses of the first tile, in a buffer from which the dimensions have been taken out.
/// Nothing if some access reaches into another tile.
std::optional<std::vector<Access>> closed_up(std::vector<Access> accesses, Variable digits,
                                             const ParallelDims& dims, BufferId id) {
  std::map<Size, Size, std::greater<>> extents;
  for (const ParallelDim& dim : dims) {
    if (!dim.strides.contains(id) || dim.strides.at(id) < 0) return std::nullopt;
    extents.emplace(dim.strides.at(id), dim.extent);
  }
  for (Access& access : accesses) {
    if (!access) continue;
    access = access->substitute(
        [&](Variable v) { return v < digits ? std::optional(Index(0)) : std::nullopt; });
    for (const auto& [stride, extent] : extents) {
      const Division parts = divide(*access, stride * extent);
      if (parts.remainder.highest() >= stride) return std::nullopt;
      access = parts.quotient * stride + parts.remainder;
    }
  }
  return accesses;
}

/// What the loop nests of a run do to a buffer.
struct TileUse {
  bool read = false;
  bool written = false;
  bool keeps_to_tile = true;
  Size reach = 0;
};

/// Whether each tile has the same places in two buffers, were they one memory.
bool coincide(const Program& program, const ParallelDims& dims,
              const std::map<BufferId, TileUse>& uses, BufferId a, BufferId b) {
  const auto is_fixed = [&](BufferId id) {
    const std::optional<ArrayMap>& map = program.buffers[id].map;
    return uses.at(id).keeps_to_tile && (a == b || !map || map->run() == 0);
  };
  return is_fixed(a) && is_fixed(b) && std::ranges::all_of(dims, [&](const ParallelDim& dim) {
           return dim.strides.at(a) == dim.strides.at(b);
         });
}

bool are_independent(const Program& program, const ParallelDims& dims,
                     const std::map<BufferId, TileUse>& uses) {
  for (const auto& [a, writer] : uses) {
    for (const auto& [b, reader] : uses) {
      if (writer.written && reader.read && program.memory(a) == program.memory(b) &&
          !coincide(program, dims, uses, a, b))
        return false;
    }
  }
  return true;
}

class RunChooser {
 public:
  RunChooser(Program& program, const TileCosts& costs)
      : program_(program),
        costs_(costs),
        stages_(stages_of(std::as_const(program.steps))),
        lifetimes_(lifetimes_of(program)) {}

  std::vector<Step> tiled(const std::vector<Step>& steps) {
    std::vector<Step> result;
    Size first = place_;
    for (const Step& step : steps) {
      if (const auto* outer = std::get_if<OuterLoop>(&step.value)) {
        add_cheapest(first, place_, result);
        result.emplace_back().value = OuterLoop{.loop = outer->loop, .body = tiled(outer->body)};
        first = place_;
      } else {
        ++place_;
      }
    }
    add_cheapest(first, place_, result);
    return result;
  }

 private:
  struct Start {
    TilePlan plan;
    Size end;
    /// With the plans that follow.
    double cost;
  };

  [[nodiscard]] Run run_of(Size first, Size end) const {
    return {program_, std::span(stages_).subspan(first, end - first),
            [this, first, end](BufferId id) {
              return lifetimes_[id].within({first, end - 1});
            }};
  }

  /// Finds the best first run from each stage on, from the last backwards. Seldom is anything
  /// better than one tile for all.
  void add_cheapest(Size first, Size end, std::vector<Step>& steps) {
    if (first == end) return;
    std::vector<Start> starts(end + 1);
    std::optional<TilePlan> whole = costs_.together(run_of(first, end), {});
    const bool is_open = !whole || whole->is_doubtful;
    for (Size from = end - 1; is_open && from >= first; --from)
      starts[from] = best_start(from, end, starts);
    if (whole && (!is_open || whole->cost <= starts[first].cost))
      starts[first] = {std::move(*whole), end};
    for (Size from = first; from < end; from = starts[from].end) {
      for (Step& step : starts[from].plan.make(program_)) steps.push_back(std::move(step));
    }
  }

  [[nodiscard]] Start best_start(Size from, Size end, const std::vector<Start>& starts) const {
    Start best{costs_.alone(*stages_[from], run_of(from, from + 1)), from + 1};
    best.cost = best.plan.cost + starts[from + 1].cost;
    ParallelDims dims = parallel_dims_of(*stages_[from], costs_.mirrors);
    for (Size to = from + 1;; ++to) {
      const bool several = to > from + 1 || stages_[from]->nests.size() > 1;
      std::optional<TilePlan> plan =
          several ? costs_.together(run_of(from, to), dims) : std::nullopt;
      if (const double cost = plan ? plan->cost + starts[to].cost : best.cost; cost < best.cost)
        best = {std::move(plan.value()), to, cost};
      if (to == std::min(end, from + most_stages_of_run) ||
          stages_[to]->source != stages_[to - 1]->target)
        return best;
      dims = carried(std::move(dims), *stages_[to], costs_.mirrors);
    }
  }

  Program& program_;
  const TileCosts& costs_;
  std::vector<const Stage*> stages_;
  std::vector<Lifetime> lifetimes_;
  /// That of the next stage.
  Size place_ = 0;
};

}  // namespace

Step Tiling::apply_to(Program& program) const {
  for (const BufferId id : inner) program.buffers[id] = buffers[id];
  return {outer};
}

std::optional<Tiling> tile(const Run& run, const ParallelDims& dims, LoopKind kind) {
  const std::vector<LoopNest>& leading = run.stages.front()->nests;
  auto variable = static_cast<Variable>(leading.empty() ? 0 : leading.front().outer.size());
  OuterLoop outer;
  for (const ParallelDim& dim : dims) outer.digits.push_back({variable++, dim.extent});
  outer.loop = {.variable = variable, .extent = tiles_of(dims), .kind = kind};

  std::map<BufferId, TileUse> uses;
  const auto add_side = [&](std::vector<Access>& accesses, BufferId id) {
    std::optional<std::vector<Access>> dense = closed_up(accesses, variable, dims, id);
    if (!dense) uses[id].keeps_to_tile = false;
    if (!dense || !run.is_inner(id)) return;
    accesses = std::move(*dense);
    for (const Access& access : accesses)
      uses[id].reach = std::max(uses[id].reach, access ? access->highest() + 1 : 0);
  };
  std::size_t nests = 0;
  for (const Stage* whole : run.stages) {
    auto& stage = outer.body.emplace_back().value.emplace<Stage>(*whole);
    uses[stage.target].written = true;
    for (const BufferId id : stage.sources()) {
      uses[id].read = true;
      if (id != stage.source && !dims.empty()) uses[id].keeps_to_tile = false;
    }
    for (LoopNest& nest : stage.nests) {
      const std::optional<std::vector<Variable>> hoisted = split_out(nest, dims, nests++);
      if (!hoisted) return std::nullopt;
      hoist(nest, *hoisted, outer);
      add_side(nest.gather, stage.source);
      add_side(nest.scatter, stage.target);
    }
  }
  // The iterations of one loop nest are independent anyway.
  if (nests > 1 && !dims.empty() && !are_independent(run.program, dims, uses)) return std::nullopt;
  outer.returns_to_source =
      coincide(run.program, dims, uses, run.stages.front()->source, run.stages.back()->target);

  Tiling tiling{std::move(outer), run.program.buffers};
  for (const auto& [id, use] : uses) {
    if (!run.is_inner(id)) continue;
    if (!use.keeps_to_tile) return std::nullopt;
    Buffer& buffer = tiling.buffers[tiling.inner.emplace_back(id)];
    if (!buffer.map) buffer.length = round_up(use.reach, parts_of(buffer.domain));
  }
  return tiling;
}

void tile_cheapest_runs(Program& program, const TileCosts& costs) {
  program.steps = RunChooser(program, costs).tiled(program.steps);
}

}  // namespace volute
