#include "rewrite/schedule/launches.hpp"

#include <algorithm>

#include "rewrite/schedule/blocks.hpp"
#include "rewrite/schedule/requests.hpp"
#include "rewrite/schedule/tiling.hpp"

namespace volute {
namespace {

std::optional<Tiling> in_shared_memory(const Run& run, const ParallelDims& dims) {
  std::optional<Tiling> tiling = tile(run, dims, LoopKind::GpuBlocks);
  for (const BufferId id : tiling ? tiling->inner : std::vector<BufferId>{}) {
    tiling->buffers[id].storage = Storage::Shared;
    tiling->buffers[id].pitch =
        tiling->buffers[id].map ? round_up(tiling->buffers[id].length, 2) : 0;
  }
  return tiling;
}

/// The bytes that a launch costs each transform. Nothing if its tile does not fit in a block.
std::optional<double> bytes_moved(Tiling trial, const Target& target) {
  if (!map_to_block(trial.outer, trial.buffers, target)) return std::nullopt;
  Traffic traffic;
  for (const Storage storage : {Storage::Input, Storage::Output, Storage::Work})
    traffic += traffic_of(trial.outer, trial.buffers, storage);
  const BlockShape& block = trial.outer.block;
  const bool large = block.shared_length * bytes_of(target.precision) > Gpu::plain_shared_bytes;
  const double blocks =
      static_cast<double>(trial.outer.loop.extent) / static_cast<double>(block.units);
  const Gpu& gpu = target.machine->gpu;
  return blocks * traffic.weight(gpu) * (large ? gpu.price_of_large_blocks : 1) +
         (block.joins ? 0 : gpu.launch_overhead_bytes);
}

TilePlan plan_of(double cost, std::vector<Tiling> launches) {
  return {cost, [launches = std::move(launches)](Program& program) {
            std::vector<Step> steps;
            for (const Tiling& launch : launches) steps.push_back(launch.apply_to(program));
            return steps;
          }};
}

/// A tile is one iteration of a loop nest. That needs no shared memory, and always works.
TilePlan in_iterations(Stage stage, const Program& program, const Target& target) {
  std::vector<Tiling> launches;
  double cost = 0;
  for (LoopNest& nest : std::exchange(stage.nests, {})) {
    ParallelDims dims;
    for (auto loop = nest.loops.rbegin(); loop != nest.loops.rend(); ++loop)
      dims.push_back({loop->extent, {}, {{loop->variable, 1}}});
    stage.nests = {std::move(nest)};
    const Stage* const only = &stage;
    Tiling launch =
        in_shared_memory({program, {&only, 1}, [](BufferId) { return false; }}, dims).value();
    launch.outer.block.joins = !launches.empty();
    launch.outer.returns_to_source = false;
    cost += bytes_moved(launch, target).value();
    launches.push_back(std::move(launch));
  }
  return plan_of(cost, std::move(launches));
}

std::optional<TilePlan> as_one_launch(const Run& run, ParallelDims dims, const Target& target) {
  bool reads = false, writes = false;
  for (const Stage* stage : run.stages) {
    reads = reads || stage->source == Program::input;
    writes = writes || stage->target == Program::output;
    // A tile is a block's work, even where it needs no shared memory.
    for (const LoopNest& nest : stage->nests) {
      if (nest.trips() * count_of(nest.scatter) * bytes_of(target.precision) >
          tiles_of(dims) * target.machine->gpu.shared_bytes)
        return std::nullopt;
    }
  }
  const std::vector<Buffer>& buffers = run.program.buffers;
  if (reads && writes && run.program.in_place &&
      !transforms_keep_apart(*buffers[Program::input].map, *buffers[Program::output].map))
    return std::nullopt;
  // Neighbouring tiles are neighbours in memory.
  const auto nearest = [&](const ParallelDim& dim) {
    return std::min(dim.strides.at(run.stages.front()->source),
                    dim.strides.at(run.stages.back()->target));
  };
  std::ranges::stable_sort(
      dims, [&](const ParallelDim& a, const ParallelDim& b) { return nearest(a) < nearest(b); });
  std::optional<Tiling> launch = in_shared_memory(run, dims);
  const std::optional<double> cost = launch ? bytes_moved(*launch, target) : std::nullopt;
  if (!cost) return std::nullopt;
  return plan_of(*cost, {std::move(launch.value())});
}

}  // namespace

void tile_for_launches(Program& program, const Target& target) {
  for (BufferId id = 0; id < count_of(program.buffers); ++id) {
    Buffer& buffer = program.buffers[id];
    if (buffer.is_diagonal()) continue;
    buffer.storage = id == Program::input    ? Storage::Input
                     : id == Program::output ? Storage::Output
                                             : Storage::Work;
    buffer.pitch = buffer.map ? buffer.map->distance() : round_up(buffer.length, 2);
  }
  const auto alone = [&](const Stage& stage, const Run&) {
    return in_iterations(stage, program, target);
  };
  const auto together = [&](const Run& run, const ParallelDims& dims) {
    return as_one_launch(run, dims, target);
  };
  tile_cheapest_runs(program, {alone, together});
}

void tile_for_one_block(Program& program, const Target& target) {
  const auto is_stage = [](const Step& step) { return std::holds_alternative<Stage>(step.value); };
  if (!std::ranges::all_of(program.steps, is_stage)) return;
  const auto is_inner = [&](BufferId id) { return !program.buffers[id].is_diagonal(); };
  const Tiling block =
      in_shared_memory({program, stages_of(std::as_const(program.steps)), is_inner}, {}).value();
  if (bytes_moved(block, target)) program.steps = {block.apply_to(program)};
}

bool transforms_keep_apart(const ArrayMap& in, const ArrayMap& out) {
  return in.distance() == out.distance() && (in.distance() >= std::max(in.span(), out.span()) ||
                                             (in.domain == out.domain && in.axes == out.axes));
}

double waste_of(const Program& program, Storage side) {
  Traffic traffic;
  for (const auto& [launch, count] : launches_of(program.steps))
    traffic += traffic_of(*launch, program.buffers, side);
  return traffic.moved > 0 ? 1 - traffic.used / traffic.moved : 0;
}

}  // namespace volute
