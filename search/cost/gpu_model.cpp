#include "search/cost/gpu_model.hpp"

#include <algorithm>
#include <cmath>

#include "machine/machine.hpp"
#include "rewrite/schedule/blocks.hpp"
#include "rewrite/schedule/requests.hpp"

namespace volute {
namespace {

// What the default keeps clear of, beyond the time that the model sees in it: sectors that one
// launch uses in part, unless `direct` asks for them, and before that a second launch, which needs
// scratch and slows a small batch.
constexpr double price_of_partial_sectors = 1.5;
constexpr double price_of_relaunching = 3;

/// What one block demands.
struct Demand {
  double instructions = 0;
  double wavefronts = 0;
  double bytes = 0;
  double latency = 0;
};

double real_of(Size count) { return static_cast<double>(count); }

void add_nest(const Code& code, const BlockShape& block, const Stage& stage, const LoopNest& nest,
              const Routine& routine, Demand& demand) {
  const Gpu& gpu = code.target.machine->gpu;
  const Size real = bytes_of(code.target.precision);
  const double warps = real_of(ceil_div(nest.trips(), Gpu::warp)),
               words = real_of(real / Gpu::word_bytes);
  double arithmetic = 0;
  for (const Instruction& instruction : routine.body.instructions) {
    if (instruction.op != Op::Constant && instruction.op != Op::Negate &&
        !accesses_memory(instruction.op))
      ++arithmetic;
  }
  for (const int number : routine.tables()) {
    for (const Scale& scale :
         code.tables[number].computed ? code.tables[number].scales : std::vector<Scale>{})
      arithmetic += gpu.root_instructions * real_of(count_of(scale.roots));
  }
  double instructions = words * arithmetic + gpu.addressing_instructions;
  for (const int number : routine.tables()) {
    const Table& table = code.tables[number];
    if (table.computed) continue;
    const Size entry = table.holds_indices() ? Gpu::word_bytes : real,
               size = table.length() * entry;
    // The lanes of a warp share rows, unless the table changes with its innermost loop.
    const Variable unit = static_cast<Variable>(nest.outer.size()),
                   fastest = nest.loops.back().variable;
    const bool shared =
        table.loops.empty() || table.loops.back().variable != (fastest == unit ? 0 : fastest);
    const double bytes =
        warps * real_of(table.row_length() * entry * (shared ? Gpu::warp / 4 : Gpu::warp));
    instructions += real_of(table.row_length() / table.row_step());
    demand.wavefronts += bytes / Gpu::line_bytes;
    if (size > gpu.cache_bytes / 2)
      demand.bytes += bytes * (size > gpu.second_level_bytes ? 1 : gpu.price_of_cached_bytes);
  }
  demand.instructions += warps * instructions;
  const double rounds = real_of(trips_of_thread(nest, block.threads));
  // A loop nest that starts at a later thread runs beside the one before it.
  if (nest.work.first_thread == 0)
    demand.latency += gpu.instruction_latency * rounds * (instructions + real_of(nest.reals()));
  // A thread that runs out of registers keeps the rest in memory.
  const Size spilled = registers_of(nest, block.threads, code.target.precision) -
                       std::min(gpu.thread_registers, gpu.block_registers / block.threads);
  demand.wavefronts += warps * 8 * real_of(std::max<Size>(spilled, 0));
  if (!nest.work.loads_ahead && !code.program.buffers[stage.source].is_shared())
    demand.latency += gpu.memory_latency * (rounds - 1);
}

Size shared_bytes_of(const BlockShape& block, const Target& target) {
  return block.shared_length * bytes_of(target.precision) +
         target.machine->gpu.reserved_shared_bytes;
}

Size resident_blocks(const OuterLoop& launch, const Target& target) {
  const BlockShape& block = launch.block;
  Size registers = 1;
  for (const Stage* stage : stages_of(launch.body)) {
    for (const LoopNest& nest : stage->nests)
      registers = std::max(registers, registers_of(nest, block.threads, target.precision));
  }
  const Gpu& gpu = target.machine->gpu;
  return std::max<Size>(1, std::min({gpu.resident_blocks, gpu.resident_threads / block.threads,
                                     gpu.block_registers / (registers * block.threads),
                                     gpu.resident_shared_bytes / shared_bytes_of(block, target)}));
}

/// The time that a byte of global memory takes, where so many blocks are resident.
double cycles_per_byte(const BlockShape& block, Size blocks, const Target& target) {
  const Gpu& gpu = target.machine->gpu;
  const double crowding =
      std::max(0.0, real_of(blocks * shared_bytes_of(block, target) - gpu.roomy_shared_bytes) /
                        real_of(gpu.resident_shared_bytes - gpu.roomy_shared_bytes));
  return (1 + gpu.price_of_crowding * crowding) *
         (1 + gpu.price_of_narrow_blocks / real_of(block.threads / Gpu::warp)) /
         gpu.bytes_per_cycle;
}

}  // namespace

GpuForecast forecast_on_gpu(const Code& code) {
  const Gpu& gpu = code.target.machine->gpu;
  GpuForecast forecast;
  auto routine = code.routines.begin();
  for (const auto& [launch, count] : launches_of(code.program.steps)) {
    const Traffic traffic = traffic_of(*launch, code.program.buffers);
    Demand demand{traffic.requests, traffic.wavefronts + traffic.lines,
                  traffic.weight(gpu, gpu.price_of_unused_bytes), gpu.block_latency};
    for (const Stage* stage : stages_of(launch->body)) {
      for (const LoopNest& nest : stage->nests)
        add_nest(code, launch->block, *stage, nest, *routine++, demand);
      demand.latency += gpu.stage_latency + (stage->overwrites ? gpu.barrier_latency : 0);
    }
    const Size neighbours = resident_blocks(*launch, code.target);
    const double issue = demand.instructions / gpu.warps_per_cycle,
                 memory = demand.bytes * cycles_per_byte(launch->block, neighbours, code.target);
    const double pace = std::max({issue, demand.wavefronts, memory}),
                 all = issue + demand.wavefronts + memory;
    const double exposed = (demand.latency + gpu.queueing * all) / real_of(neighbours);
    const double blocks = real_of(count * launch->loop.extent) / real_of(launch->block.units);
    forecast.cycles += blocks * std::hypot(pace + gpu.interference * (all - pace), exposed);
    // A fit needs only four separate counts, so they take the places of a processor's.
    forecast.workload.additions += blocks * demand.instructions;
    forecast.workload.conflicts += blocks * demand.wavefronts;
    forecast.workload.second_level_misses += blocks * demand.bytes / Gpu::sector_bytes;
    forecast.workload.iterations += blocks * exposed;
    if (code.program.steps.size() == 1 &&
        traffic.used < (1 - Gpu::harmless_waste) * traffic.moved &&
        !stages_of(launch->body).front()->schedule.has(Parameter::Direct))
      forecast.cycles *= price_of_partial_sectors;
  }
  if (code.program.steps.size() > 1) forecast.cycles *= price_of_relaunching;
  return forecast;
}

}  // namespace volute
