// Tiles for the caches of a processor.
//
// A tile for the second level keeps the lowest digits of its source and of its target, so that it
// reads and writes whole rows of lines; where those are different digits, it is a blocked
// transposition. A block for the first level is cut along the highest digit alone, which is the
// depth-first order of a recursive FFT.

#include <algorithm>
#include <cstdlib>

#include "rewrite/passes.hpp"
#include "rewrite/schedule/threads.hpp"
#include "rewrite/schedule/tidy.hpp"
#include "rewrite/schedule/tiling.hpp"

namespace volute {
namespace {

bool asks_for_tiles(const Stage* stage) {
  return stage->schedule.has(Parameter::Tiled) && stage->nests.size() == 1 &&
         stage->source != stage->target;
}

std::vector<Step> as_they_are(const Run& run) {
  std::vector<Step> steps;
  for (const Stage* stage : run.stages) steps.push_back({*stage});
  return steps;
}

double cost_alone(const Stage& stage, const Program& program, const Target& target) {
  if (!asks_for_tiles(&stage)) return 1;
  const Caches& caches = target.machine->caches;
  const LoopNest& nest = stage.nests[0];
  const auto stays_in_order = [&](const Loop& loop) {
    return common_stride(nest.gather, loop.variable) == common_stride(nest.scatter, loop.variable);
  };
  if (!std::ranges::all_of(nest.loops, stays_in_order)) return caches.price_of_transposing;
  // Depth-first order keeps the stretch that one codelet reaches over in the cache, if it fits.
  const Access &first = nest.gather.front(), &last = nest.gather.back();
  const Size real = bytes_of(target.precision), cache = caches.last_level_bytes;
  const bool fits =
      first && last && std::abs(last->constant() - first->constant()) * real <= cache / 4;
  const bool from_memory = program.buffers[stage.target].length * real > cache / 2;
  return fits && from_memory && stage.schedule.has(Parameter::DepthFirst) && target.threads == 1
             ? caches.price_of_last_level
             : 1;
}

/// The parts of the dimensions that lie outside rows of so many reals, at both ends of the run.
ParallelDims outside_rows(ParallelDims dims, const Run& run, Size row) {
  const BufferId source = run.stages.front()->source, target = run.stages.back()->target;
  for (ParallelDim& dim : dims) {
    Size low = ceil_div(row, std::min(dim.strides.at(source), dim.strides.at(target)));
    while (low < dim.extent && dim.extent % low != 0) ++low;
    dim.drop(std::min(low, dim.extent));
  }
  std::erase_if(dims, [](const ParallelDim& dim) { return dim.extent == 1; });
  std::ranges::stable_sort(dims, [&](const ParallelDim& a, const ParallelDim& b) {
    return a.strides.at(source) < b.strides.at(source);
  });
  return dims;
}

std::vector<Step> in_tiles(const Run& run, const ParallelDims& dims, Program& program) {
  std::optional<Tiling> tiling = tile(run, dims, LoopKind::Serial);
  if (!tiling) return as_they_are(run);
  for (Stage* stage : stages_of(tiling->outer.body)) tidy(stage->nests[0]);
  return {tiling->apply_to(program)};
}

std::optional<TilePlan> best_tiles(const Run& run, const ParallelDims& dims, const Target& target) {
  if (dims.empty() || !std::ranges::all_of(run.stages, asks_for_tiles)) return std::nullopt;
  const Caches& caches = target.machine->caches;
  const Size real = bytes_of(target.precision), threads = target.threads;
  const Size room =
      run.stages.front()->schedule.amount(Parameter::Tiled, caches.second_level_bytes / 2);
  Size bytes = 0;
  for (const Stage* stage : run.stages.subspan(1)) {
    if (!run.is_inner(stage->source)) return std::nullopt;
    bytes = std::max(bytes, run.program.buffers[stage->source].length * real);
  }
  if (bytes <= room && threads == 1) return std::nullopt;
  std::optional<TilePlan> best;
  for (Size row = Caches::line_bytes; row <= caches.page_bytes; row *= 2) {
    const ParallelDims fixed = outside_rows(dims, run, row / real);
    const Size tiles = tiles_of(fixed);
    // Two tiles to a thread keep all buffers together within the size of the data.
    if (bytes > tiles * room || tiles < 2 * threads) break;
    const double cost =
        (1 + static_cast<double>(caches.row_overhead_bytes) / static_cast<double>(row)) *
        imbalance(tiles, threads);
    if (is_balanced(tiles, threads) && (!best || cost < best->cost))
      best = {cost, [run, fixed](Program& program) { return in_tiles(run, fixed, program); }};
  }
  return best;
}

/// How far the highest digit of a buffer's index reaches at least. In a batch, the last transforms
/// may overlap the ones before, or be left over from a loop, but any higher digit would double it.
Size length_to_cover(const Buffer& buffer) {
  if (!buffer.map) return buffer.length;
  return buffer.map->transforms() > 1 ? buffer.map->whole_span() / 2 + 1 : buffer.map->whole_span();
}

class DepthFirst {
 public:
  DepthFirst(Program& program, const Target& target)
      : program_(program), target_(target), lifetimes_(lifetimes_of(program)) {}

  /// `lengths` holds how much of each buffer these steps see, and `place` is that of their first
  /// stage. An outer loop is made only if so many threads can share it evenly.
  std::vector<Step> in_blocks(std::vector<Step> steps, const std::vector<Size>& lengths, Size place,
                              Size threads) {
    std::vector<Step> result;
    for (auto first = steps.begin(); first != steps.end();) {
      std::vector<const Stage*> run;
      ParallelDims dims;
      for (auto step = first; step != steps.end() && asks_for_blocks(*step); ++step) {
        const auto& stage = std::get<Stage>(step->value);
        ParallelDims top =
            highest(run.empty() ? parallel_dims_of(stage) : carried(dims, stage), stage, lengths);
        if (top.empty() || (!run.empty() && !is_balanced(top[0].extent, threads))) break;
        dims = std::move(top);
        run.push_back(&stage);
      }
      std::optional<Step> loop =
          run.size() > 1 ? loop_over(run, dims[0], lengths, place, threads) : std::nullopt;
      const auto last = first + std::max<Size>(count_of(run), 1);
      std::vector<Step> own(std::make_move_iterator(first), std::make_move_iterator(last));
      place += count_of(stages_of(own));
      if (loop) own = {std::move(*loop)};
      std::ranges::move(own, std::back_inserter(result));
      first = last;
    }
    return result;
  }

 private:
  [[nodiscard]] bool asks_for_blocks(const Step& step) const {
    const auto* stage = std::get_if<Stage>(&step.value);
    const auto is_planar = [&](BufferId id) {
      return program_.buffers[id].layout.kind == Layout::Kind::Planar;
    };
    return stage != nullptr && !is_planar(stage->source) && !is_planar(stage->target) &&
           (stage->schedule.has(Parameter::DepthFirst) ||
            stage->schedule.has(Parameter::Registers));
  }

  /// The dimension that is the highest digit on both sides of the stage, if all blocks along it
  /// are alike.
  static ParallelDims highest(ParallelDims dims, const Stage& stage,
                              const std::vector<Size>& lengths) {
    std::erase_if(dims, [&](const ParallelDim& dim) {
      const auto is_lower = [&](BufferId id) {
        return dim.strides.at(id) * dim.extent < lengths[id];
      };
      auto holder = dim.holders.end() - count_of(stage.nests);
      const auto tells_apart = [&](const LoopNest& nest) {
        return body_depends_on(nest, holder++->first);
      };
      return is_lower(stage.source) || is_lower(stage.target) ||
             std::ranges::any_of(stage.nests, tells_apart);
    });
    dims.resize(std::min<std::size_t>(dims.size(), 1));
    return dims;
  }

  /// The fewest trips that bring a block into the first-level cache, and that the threads can
  /// share.
  [[nodiscard]] Size trips_for(const Stage& stage, Size blocks, Size length, Size threads) const {
    if (stage.schedule.has(Parameter::Registers)) return blocks;
    const Size bytes = length * bytes_of(target_.precision);
    const Size room =
        stage.schedule.amount(Parameter::DepthFirst, target_.machine->caches.first_level_bytes / 4);
    if (bytes <= room && threads == 1) return 1;
    for (const Size count : proper_divisors(blocks)) {
      if (bytes / count <= room && is_balanced(count, threads)) return count;
    }
    return blocks;
  }

  std::optional<Step> loop_over(const std::vector<const Stage*>& run, ParallelDim dim,
                                std::vector<Size> lengths, Size place, Size threads) {
    const BufferId target = run.front()->target;
    const Size trips =
        trips_for(*run.front(), dim.extent, dim.strides.at(target) * dim.extent, threads);
    if (trips == 1) return std::nullopt;
    dim.drop(dim.extent / trips);
    const Lifetime span{place, place + count_of(run) - 1};
    const auto is_inner = [&](BufferId id) { return lifetimes_[program_.home(id)].within(span); };
    const std::optional<Tiling> tiling = tile({program_, run, is_inner}, {dim}, LoopKind::Serial);
    if (!tiling) return std::nullopt;
    for (const auto& [id, stride] : dim.strides)
      lengths[id] = std::min(stride, tiling->buffers[id].length);
    Step step = tiling->apply_to(program_);
    std::vector<Step>& body = std::get<OuterLoop>(step.value).body;
    body = in_blocks(std::move(body), lengths, place, 1);
    return step;
  }

  Program& program_;
  const Target& target_;
  std::vector<Lifetime> lifetimes_;
};

}  // namespace

void tile_for_caches(Program& program, const Target& target) {
  const std::vector<Stage*> stages = stages_of(program.steps);
  if (std::ranges::none_of(stages, asks_for_tiles)) return;
  const auto alone = [&](const Stage& stage, const Run& run) {
    return TilePlan{cost_alone(stage, program, target),
                    [run](Program&) { return as_they_are(run); }};
  };
  const auto together = [&](const Run& run, const ParallelDims& dims) {
    return best_tiles(run, dims, target);
  };
  tile_cheapest_runs(program, {alone, together});
}

void order_depth_first(Program& program, const Target& target) {
  std::vector<Size> lengths;
  for (const Buffer& buffer : program.buffers) lengths.push_back(length_to_cover(buffer));
  program.steps =
      DepthFirst(program, target).in_blocks(std::move(program.steps), lengths, 0, target.threads);
}

}  // namespace volute
