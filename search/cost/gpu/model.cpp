#include "search/cost/gpu/model.hpp"

#include <algorithm>
#include <cmath>

#include "formula/number/reproducible.hpp"
#include "machine/machine.hpp"
#include "rewrite/schedule/gpu/blocks.hpp"
#include "rewrite/schedule/gpu/launches.hpp"
#include "rewrite/schedule/gpu/requests.hpp"

namespace volute {
namespace {

// What the default keeps clear of, beyond the time that the model sees in it.

/// A block whose registers leave no room for another, unless `resident_blocks` asks for that.
constexpr double price_of_many_registers = 1.4;
/// Sectors that a single launch uses in part, unless `direct` asks for them.
constexpr double price_of_partial_sectors = 1.5;
/// A conflict between banks of more than two ways. This only decides between close candidates.
constexpr double price_of_long_conflicts = 1.01;
/// A second launch needs scratch.
constexpr double price_of_relaunching = 3;
/// Each further one slows a small batch.
constexpr double price_of_further_launches = 1.4;
/// In an interleaved batch, for as many unused bytes as used ones.
constexpr double price_of_shared_sectors = 4;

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
  if (!nest.work.loads_ahead && !code.program.buffers[stage.source].is_shared())
    demand.latency += gpu.memory_latency * (rounds - 1);
}

Size shared_bytes_of(const GpuKernel& kernel, const Target& target) {
  return kernel.shared_length() * bytes_of(target.precision) + Gpu::reserved_shared_bytes;
}

/// A thread that runs out of registers stores each further word a few times, and loads it again.
KernelUsage estimated_usage(const GpuKernel& kernel, const Target& target) {
  constexpr Size accesses_of_a_word = 8;
  const Size wanted = registers_of(kernel, target.precision),
             granted = std::min(wanted, registers_granted(kernel, target.machine->gpu));
  return {granted, (wanted - granted) * accesses_of_a_word * Gpu::word_bytes};
}

/// The time that a byte of global memory takes, where so many blocks are resident.
double cycles_per_byte(const GpuKernel& kernel, Size blocks, const Target& target) {
  const Gpu& gpu = target.machine->gpu;
  const double crowding =
      std::max(0.0, real_of(blocks * shared_bytes_of(kernel, target) - gpu.roomy_shared_bytes) /
                        real_of(gpu.resident_shared_bytes - gpu.roomy_shared_bytes));
  return (1 + gpu.price_of_crowding * crowding) *
         (1 + gpu.price_of_narrow_blocks / real_of(kernel.threads() / Gpu::warp)) /
         gpu.bytes_per_cycle;
}

class Forecaster {
 public:
  explicit Forecaster(const Code& code)
      : code_(code), gpu_(code.target.machine->gpu), routine_(code.routines.begin()) {}

  /// The kernels come in the order of the program.
  void add(const GpuKernel& kernel, const KernelUsage& usage) {
    const Size neighbours = resident_blocks_of(kernel, usage.registers, code_.target);
    if (kernel.resident() == 1 && resident_blocks_of(kernel, 1, code_.target) > 1 &&
        !stages_of(kernel.loops.front()->body).front()->schedule.has(Parameter::ResidentBlocks))
      forecast.surcharge *= price_of_many_registers;
    for (const OuterLoop* launch : kernel.loops) {
      const Traffic traffic = traffic_of(*launch, code_.program.buffers);
      Demand demand = demand_of(*launch, traffic);
      demand.wavefronts +=
          real_of(launch->block.threads / Gpu::warp * usage.spilled_bytes / Gpu::word_bytes);
      const double issue = demand.instructions / gpu_.warps_per_cycle,
                   memory = demand.bytes * cycles_per_byte(kernel, neighbours, code_.target);
      const double pace = std::max({issue, demand.wavefronts, memory}),
                   all = issue + demand.wavefronts + memory;
      const double exposed = (demand.latency + gpu_.queueing * all) / real_of(neighbours);
      const double blocks =
          real_of(kernel.count * launch->loop.extent) / real_of(launch->block.units);
      forecast.cycles +=
          blocks * reproducible::hypot(pace + gpu_.interference * (all - pace), exposed);
      // A fit needs only four separate counts, so they take the places of a processor's.
      forecast.workload.additions += blocks * demand.instructions;
      forecast.workload.conflicts += blocks * demand.wavefronts;
      forecast.workload.second_level_misses += blocks * demand.bytes / Gpu::sector_bytes;
      forecast.workload.iterations += blocks * exposed;
      if (traffic.ways > 2) forecast.surcharge *= price_of_long_conflicts;
      unused_bytes += blocks * (traffic.moved - traffic.used);
      used_bytes += blocks * traffic.used;
      if (code_.program.steps.size() == 1 &&
          traffic.used < (1 - Gpu::harmless_waste) * traffic.moved &&
          !stages_of(launch->body).front()->schedule.has(Parameter::Direct))
        forecast.surcharge *= price_of_partial_sectors;
    }
  }

  GpuForecast forecast;
  double used_bytes = 0;
  double unused_bytes = 0;

 private:
  Demand demand_of(const OuterLoop& launch, const Traffic& traffic) {
    Demand demand{traffic.requests, traffic.wavefronts + traffic.lines,
                  traffic.weight(gpu_, gpu_.price_of_unused_bytes), gpu_.block_latency};
    for (const Stage* stage : stages_of(launch.body)) {
      for (const LoopNest& nest : stage->nests)
        add_nest(code_, launch.block, *stage, nest, *routine_++, demand);
      demand.latency += gpu_.stage_latency + (stage->overwrites ? gpu_.barrier_latency : 0);
    }
    return demand;
  }

  const Code& code_;
  const Gpu& gpu_;
  std::vector<Routine>::const_iterator routine_;
};

}  // namespace

Size resident_blocks_of(const GpuKernel& kernel, Size registers, const Target& target) {
  const Gpu& gpu = target.machine->gpu;
  return std::max<Size>(1, std::min({gpu.resident_blocks, gpu.resident_threads / kernel.threads(),
                                     gpu.block_registers / (registers * kernel.threads()),
                                     gpu.resident_shared_bytes / shared_bytes_of(kernel, target)}));
}

GpuForecast forecast_on_gpu(const Code& code, std::span<const KernelUsage> usage) {
  Forecaster forecaster(code);
  const std::vector<GpuKernel> kernels = kernels_of(code.program.steps);
  for (std::size_t i = 0; i < kernels.size(); ++i)
    forecaster.add(kernels[i], usage.empty() ? estimated_usage(kernels[i], code.target) : usage[i]);
  if (kernels.size() > 1)
    forecaster.forecast.surcharge *=
        price_of_relaunching * reproducible::pow(price_of_further_launches, count_of(kernels) - 2);
  if (wants_whole_sectors(code.program))
    forecaster.forecast.surcharge *= 1 + price_of_shared_sectors * forecaster.unused_bytes /
                                             std::max(forecaster.used_bytes, 1.0);
  return forecaster.forecast;
}

}  // namespace volute
