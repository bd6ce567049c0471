// Tiling: the four-step algorithm with buffers, for any breakdown.
//
// Fixing enough of the parallel dimensions of a run of stages leaves a tile that fits in the cache,
// and the buffers between the stages shrink to dense ones, which no power-of-two stride upsets.
// The lowest digits of the source and of the target stay inside the tile, so that it reads and
// writes whole rows of lines; where those are different digits, the tile is a blocked
// transposition.
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "rewrite/passes.hpp"
#include "rewrite/schedule/parallel_dims.hpp"
#include "rewrite/schedule/threads.hpp"
#include "rewrite/schedule/tidy.hpp"
#include "rewrite/sigma/lifetimes.hpp"

namespace volute {
namespace {

constexpr Size tile_bytes = Caches::second_level_bytes / 2;
constexpr Size most_stages = 8;
constexpr Size longest_row_bytes = 4096;
/// Starting on a row in memory takes as long as moving so many bytes of it.
constexpr double row_overhead = 192;

/// Against a stage that streams through memory: one that transposes, and one that finds its block
/// in the last-level cache.
constexpr double scattering_cost = 2;
constexpr double cached_cost = 0.4;

/// The parts of the parallel dimensions that lie outside rows of so many reals, at both ends of the
/// run.
std::vector<ParallelDim> outside_rows(std::vector<ParallelDim> dims, Size row) {
  for (ParallelDim& dim : dims) {
    Size low = ceil_div(row, std::min(dim.strides.front(), dim.strides.back()));
    while (low < dim.extent && dim.extent % low != 0) ++low;
    dim.drop(std::min(low, dim.extent));
  }
  std::erase_if(dims, [](const ParallelDim& dim) { return dim.extent == 1; });
  std::stable_sort(dims.begin(), dims.end(), [](const ParallelDim& a, const ParallelDim& b) {
    return a.strides.front() < b.strides.front();
  });
  return dims;
}

/// The value of each parallel dimension's digit in the tile with this number.
std::vector<Index> digits_of(Index tile, const std::vector<ParallelDim>& dims) {
  std::vector<Index> digits;
  for (const ParallelDim& dim : dims) {
    const Division parts = divide(tile, dim.extent);
    digits.push_back(parts.remainder);
    tile = parts.quotient;
  }
  return digits;
}

/// The loop nest of the stage with this number, within one tile. Nothing if the parallel dimensions
/// do not nest in its loops.
std::optional<LoopNest> within_tile(LoopNest nest, const std::vector<ParallelDim>& dims,
                                    std::size_t stage) {
  const std::optional<std::vector<Variable>> split = split_out(nest, dims, stage);
  if (!split) return std::nullopt;
  const std::vector<Variable>& variables = *split;
  const Loop tile{nest.free_variable(), tiles_of(dims)};
  const auto with_digits = [&](const Index& number) {
    const std::vector<Index> digits = digits_of(number, dims);
    LoopNest fixed = nest;
    substitute(fixed, [&](Variable v) {
      const auto found = std::find(variables.begin(), variables.end(), v);
      return found == variables.end() ? std::nullopt
                                      : std::optional(digits[found - variables.begin()]);
    });
    return fixed;
  };
  LoopNest inner = with_digits(0);
  inner.body = with_digits(Index::variable(tile.variable, tile.extent)).body;
  inner.tile = tile;
  std::erase_if(inner.loops, [&](const Loop& loop) {
    return std::count(variables.begin(), variables.end(), loop.variable) > 0;
  });
  return inner;
}

class Tiler {
 public:
  Tiler(Program& program, const Target& target)
      : program_(program),
        target_(target),
        lifetimes_(lifetimes_of(program)),
        passes_(program.steps.size() + 1) {}

  /// Finds the cheapest passes from the last step backwards, and then makes them.
  void run() {
    std::vector<Step>& steps = program_.steps;
    for (Size first = count_of(steps) - 1; first >= 0; --first) plan_from(first);
    std::vector<Step> tiled;
    for (auto first = steps.begin(); first != steps.end();) {
      const Pass& pass = passes_[first - steps.begin()];
      const auto last = first + pass.stages;
      if (std::optional<OuterLoop> outer_loop =
              pass.stages > 1 ? outer_loop_of({first, last}, pass.dims) : std::nullopt) {
        tiled.push_back({std::move(*outer_loop)});
      } else {
        std::move(first, last, std::back_inserter(tiled));
      }
      first = last;
    }
    steps = std::move(tiled);
  }

 private:
  struct Pass {
    Size stages = 1;
    std::vector<ParallelDim> dims{};
    /// With those that follow, where one stage by itself costs 1.
    double cost = 0;
  };

  [[nodiscard]] const Stage* stage_to_tile(Size step) const {
    const auto* stage =
        step < count_of(program_.steps) ? std::get_if<Stage>(&program_.steps[step].value) : nullptr;
    const auto has_fixed_strides = [&](BufferId id) {
      return !program_.buffers[id].map || !program_.buffers[id].map->variable_stride;
    };
    const bool fits = stage != nullptr && stage->schedule.has(Choice::Tiled) &&
                      !stage->schedule.has(Choice::Registers) && stage->nests.size() == 1 &&
                      stage->source != stage->target && has_fixed_strides(stage->source) &&
                      has_fixed_strides(stage->target);
    return fits ? stage : nullptr;
  }

  [[nodiscard]] double cost_alone(const Stage& stage) const {
    const LoopNest& nest = stage.nests[0];
    const auto stays_in_order = [&](const Loop& loop) {
      return common_stride(nest.gather, loop.variable) ==
             common_stride(nest.scatter, loop.variable);
    };
    if (!std::all_of(nest.loops.begin(), nest.loops.end(), stays_in_order)) return scattering_cost;
    // Depth-first order keeps the stretch that one codelet reaches over in the cache, if it fits.
    const Access &first = nest.gather.front(), &last = nest.gather.back();
    const Size real = bytes_of(target_.precision);
    const bool fits =
        first && last &&
        std::abs(last->constant() - first->constant()) * real <= Caches::last_level_bytes / 4;
    const bool from_memory =
        program_.buffers[stage.target].length * real > Caches::last_level_bytes / 2;
    return fits && from_memory && stage.schedule.has(Choice::DepthFirst) && target_.threads == 1
               ? cached_cost
               : 1;
  }

  void plan_from(Size first) {
    const Stage* stage = stage_to_tile(first);
    Pass& best = passes_[first] = {.cost = (stage != nullptr ? cost_alone(*stage) : 1) +
                                           passes_[first + 1].cost};
    if (stage == nullptr) return;
    const Size real = bytes_of(target_.precision), threads = target_.threads;
    std::vector<ParallelDim> dims = parallel_dims_of(*stage);
    Size bytes = 0;
    for (Size stages = 2; stages <= most_stages; ++stages) {
      const BufferId between = stage->target;
      stage = stage_to_tile(first + stages - 1);
      if (stage == nullptr || stage->source != between ||
          lifetimes_[between].last != lifetimes_[between].first + 1)
        return;
      dims = carried(dims, *stage);
      bytes = std::max(bytes, program_.buffers[between].length * real);
      if (bytes <= tile_bytes && threads == 1) continue;
      for (Size row = Caches::line_bytes; row <= longest_row_bytes; row *= 2) {
        const std::vector<ParallelDim> fixed = outside_rows(dims, row / real);
        const Size tiles = tiles_of(fixed);
        // Two tiles to a thread keep all buffers together within the size of the data.
        if (bytes > tiles * tile_bytes || tiles < 2 * threads) break;
        if (!is_balanced(tiles, threads)) continue;
        const double cost =
            (1 + row_overhead / static_cast<double>(row)) * imbalance(tiles, threads) +
            passes_[first + stages].cost;
        if (cost < best.cost) best = {stages, fixed, cost};
      }
    }
  }

  std::optional<OuterLoop> outer_loop_of(std::vector<Step> body,
                                         const std::vector<ParallelDim>& dims) {
    const std::vector<Stage*> stages = stages_of(body);
    const std::size_t last = stages.size() - 1;
    OuterLoop outer_loop{.count = tiles_of(dims), .returns_to_source = true};
    for (std::size_t i = 0; i <= last; ++i) {
      std::optional<LoopNest> nest = within_tile(stages[i]->nests[0], dims, i);
      if (!nest) return std::nullopt;
      LoopNest dense = *nest;
      const bool reads_tile = close_up(dense.gather, dims, i),
                 writes_tile = close_up(dense.scatter, dims, i + 1);
      if ((i > 0 && !reads_tile) || (i < last && !writes_tile)) return std::nullopt;
      outer_loop.returns_to_source = outer_loop.returns_to_source && reads_tile && writes_tile;
      if (i > 0) nest->gather = dense.gather;
      if (i < last) nest->scatter = dense.scatter;
      tidy(*nest);
      stages[i]->nests = {*nest};
    }

    const std::vector<Index> digits = digits_of(Index::variable(0, outer_loop.count), dims);
    Index from, to;
    for (std::size_t i = 0; i < dims.size(); ++i) {
      from += digits[i] * dims[i].strides.front();
      to += digits[i] * dims[i].strides.back();
    }
    const BufferId source = stages.front()->source, target = stages.back()->target;
    outer_loop.returns_to_source = outer_loop.returns_to_source && from == to;
    const bool overwrites = source == target || (program_.in_place && source == Program::input &&
                                                 target == Program::output);
    if (overwrites && !outer_loop.returns_to_source) return std::nullopt;

    for (std::size_t i = 0; i < last; ++i)
      program_.buffers[stages[i]->target].length = reach_of(*stages[i], *stages[i + 1]);
    outer_loop.advances = {{source, from}, {target, to}};
    outer_loop.body = std::move(body);
    return outer_loop;
  }

  /// The reals that the buffer between two stages needs.
  [[nodiscard]] Size reach_of(const Stage& writer, const Stage& reader) const {
    Size reach = 0;
    for (const std::vector<Access>* accesses :
         {&writer.nests[0].scatter, &reader.nests[0].gather}) {
      for (const Access& access : *accesses)
        reach = std::max(reach, access ? access->highest() + 1 : 0);
    }
    return round_up(reach, parts_of(program_.buffers[writer.target].domain));
  }

  Program& program_;
  const Target& target_;
  std::vector<Lifetime> lifetimes_;
  /// The best first pass from each step on.
  std::vector<Pass> passes_;
};

}  // namespace

void tile_stages(Program& program, const Target& target) { Tiler(program, target).run(); }

}  // namespace volute
