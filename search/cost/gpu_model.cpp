#include "search/cost/gpu_model.hpp"

#include <algorithm>
#include <cmath>

#include "machine/gpu.hpp"
#include "rewrite/schedule/blocks.hpp"
#include "rewrite/schedule/requests.hpp"

namespace volute {
namespace {

// One multiprocessor.
constexpr double bytes_per_cycle = 12;
constexpr double warps_per_cycle = 4;
constexpr Size resident_threads = 2048;
constexpr Size resident_blocks = 32;
constexpr Size resident_shared_bytes = Size{164} << 10;
constexpr Size cached_table_bytes = Size{64} << 10;
/// The second-level cache, which all share, against memory.
constexpr Size distant_table_bytes = Size{8} << 20;
constexpr double price_of_cached_bytes = 0.3;

// In cycles.
constexpr double memory_latency = 600;
constexpr double stage_latency = 80;
/// The part of the lesser demands that does not hide behind the greatest.
constexpr double interference = 0.2;

// What the default keeps clear of, beyond the time that the model sees in it: sectors that one
// launch uses in part, unless `direct` asks for them, and before that a second launch, which needs
// scratch and slows a small batch.
constexpr double price_of_partial_sectors = 1.5;
constexpr double price_of_relaunching = 3;

// In instructions.
constexpr double task_overhead = 10;
constexpr double root_instructions = 30;

/// What one block demands.
struct Demand {
  double instructions = 0;
  double wavefronts = 0;
  double bytes = 0;
  double latency = 0;
};

double real_of(Size count) { return static_cast<double>(count); }

void add_task(const Code& code, const Launch& launch, const BlockStage& stage, const Task& task,
              const Routine& routine, Demand& demand) {
  const Size real = bytes_of(code.target.precision);
  const double warps = real_of(ceil_div(task.slots(), Gpu::warp)),
               words = real_of(real / Gpu::word_bytes);
  double arithmetic = 0;
  for (const Instruction& instruction : routine.body.instructions) {
    if (instruction.op != Op::Constant && instruction.op != Op::Negate &&
        !accesses_memory(instruction.op))
      ++arithmetic;
  }
  if (routine.roots) {
    for (const Scale& scale : routine.roots->scales)
      arithmetic += root_instructions * real_of(count_of(scale.roots));
  }
  demand.instructions += warps * (words * arithmetic + task_overhead);
  for (const int number : routine.tables()) {
    const Table& table = code.tables[number];
    const Size entry = table.holds_indices() ? Gpu::word_bytes : real,
               size = table.length() * entry;
    // The lanes of a warp share rows, unless the table changes with its innermost loop.
    const bool shared =
        table.loops.empty() || table.loops.back().variable != routine.loops.back().variable;
    const double bytes =
        warps * real_of(table.row_length() * entry * (shared ? Gpu::warp / 4 : Gpu::warp));
    demand.instructions += warps * real_of(table.row_length() / table.row_step());
    demand.wavefronts += bytes / Gpu::line_bytes;
    if (size > cached_table_bytes)
      demand.bytes += bytes * (size > distant_table_bytes ? 1 : price_of_cached_bytes);
  }
  // A thread that runs out of registers keeps the rest in memory.
  const Size spilled = registers_of(task, launch.threads, code.target.precision) -
                       std::min(Gpu::thread_registers, Gpu::block_registers / launch.threads);
  demand.wavefronts += warps * 8 * real_of(std::max<Size>(spilled, 0));
  if (!task.loads_ahead && !stage.source.is_shared())
    demand.latency += memory_latency * real_of(task.rounds(launch.threads) - 1);
}

Size resident(const Launch& launch, Precision precision) {
  Size registers = 1;
  for (const BlockStage& stage : launch.stages) {
    for (const Task& task : stage.tasks)
      registers = std::max(registers, registers_of(task, launch.threads, precision));
  }
  return std::max<Size>(
      1, std::min({resident_blocks, resident_threads / launch.threads,
                   Gpu::block_registers / (registers * launch.threads),
                   resident_shared_bytes / (launch.shared_length * bytes_of(precision) + 1024)}));
}

}  // namespace

GpuForecast forecast_on_gpu(const Code& code) {
  GpuForecast forecast;
  auto routine = code.routines.begin();
  for (const auto& [launch, count] : launches_of(code.grid.value())) {
    const Traffic traffic = traffic_of(*launch, code.target.precision);
    Demand demand{traffic.requests, traffic.wavefronts + traffic.lines, traffic.weight(),
                  memory_latency};
    for (const BlockStage& stage : launch->stages) {
      for (const Task& task : stage.tasks) add_task(code, *launch, stage, task, *routine++, demand);
      demand.latency += stage_latency * (stage.overwrites ? 1.5 : 1);
    }
    const double issue = demand.instructions / warps_per_cycle,
                 memory = demand.bytes / bytes_per_cycle;
    const double pace = std::max({issue, demand.wavefronts, memory}),
                 all = issue + demand.wavefronts + memory;
    // A block alone does one thing after the other, and a warp issues every other cycle at best.
    const double alone =
        demand.latency + all + 2 * demand.instructions / real_of(launch->threads / Gpu::warp);
    const double exposed = alone / real_of(resident(*launch, code.target.precision));
    const double blocks = real_of(count * launch->parts()) / real_of(launch->units);
    forecast.cycles += blocks * std::hypot(pace + interference * (all - pace), exposed);
    // A fit needs only four separate counts, so they take the places of a processor's.
    forecast.workload.additions += blocks * demand.instructions;
    forecast.workload.conflicts += blocks * demand.wavefronts;
    forecast.workload.second_level_misses += blocks * demand.bytes / Gpu::sector_bytes;
    forecast.workload.iterations += blocks * exposed;
    if (code.grid->steps.size() == 1 && traffic.moved > traffic.used &&
        !launch->stages.front().schedule.has(Choice::Direct))
      forecast.cycles *= price_of_partial_sectors;
  }
  if (code.grid->steps.size() > 1) forecast.cycles *= price_of_relaunching;
  return forecast;
}

}  // namespace volute
