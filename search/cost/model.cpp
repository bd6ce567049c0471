#include "search/cost/model.hpp"

#include <algorithm>
#include <array>

#include "codegen/simd/registers/liveness.hpp"
#include "search/cost/core.hpp"
#include "search/cost/footprint.hpp"

namespace volute {
namespace {

void count_instruction(const Instruction& instruction, const Target& target, double times,
                       Workload& workload) {
  const Op op = instruction.op;
  if (is_addition(op) || op == Op::Negate || is_nonlinear(op) || instruction.converts())
    workload.additions += times;
  if (is_product(op)) workload.multiplications += times;
  if (op == Op::Shuffle) workload.shuffles += times;
  const bool moves_blocks =
      op == Op::HighHalf || op == Op::JoinHalves || op == Op::SelectBlocks || op == Op::Permute;
  if (moves_blocks) workload.block_moves += times;
  if (instruction.lanes > 2 * target.block_lanes() && !accesses_memory(op) && op != Op::Constant)
    (moves_blocks ? workload.wide_block_moves : workload.wide_arithmetic) += times;
  if (reads_memory(op) || op == Op::Prefetch) workload.loads += times;
  if (op == Op::LoadDuplicated) workload.duplicating_loads += times;
  if (op == Op::Store) workload.stores += times;
}

/// Lines come from beyond a level to the extent that what is cycled through does not fit in it.
double miss_rate(double working_set, Size capacity) {
  return std::clamp((working_set / static_cast<double>(capacity) - 0.75) / 1.25, 0.0, 1.0);
}

void count_misses(const Caches& caches, double bytes, double working_set, Workload& workload) {
  const double lines = bytes / Caches::line_bytes;
  workload.first_level_misses += lines * miss_rate(working_set, caches.first_level_bytes);
  workload.second_level_misses += lines * miss_rate(working_set, caches.second_level_bytes);
  workload.last_level_misses += lines * miss_rate(working_set, caches.last_level_bytes);
}

/// In a call whose output is aligned.
Size touched_scratch_bytes(const Code& code) {
  Size spare = 0;
  for (const Buffer& buffer : code.program.buffers) {
    if (buffer.storage == Storage::AlignedOutput) spare = std::max(spare, buffer.footprint());
  }
  return (code.program.work_length - spare) * bytes_of(code.target.precision);
}

}  // namespace

Workload workload_of(const Code& code) {
  const Caches& caches = code.target.machine->caches;
  const Size real = bytes_of(code.target.precision);
  const auto everything = static_cast<double>(
      code.input().transforms() * (code.input().reals() + code.output().reals()) * real +
      touched_scratch_bytes(code) + code.table_bytes());
  // What another thread has written comes from beyond the second level, however little it is.
  const double far =
      code.program.threads > 1
          ? std::max(everything, 2.0 * static_cast<double>(caches.second_level_bytes))
          : everything;
  Workload workload{.barriers = static_cast<double>(count_barriers(code))};
  Size previous_calls = 0;
  double instructions = 0;
  for (const Routine& routine : code.routines) {
    const double times = routine.load * static_cast<double>(routine.executions());
    const double calls = std::max(1.0, routine.load * static_cast<double>(routine.calls));
    for (const Instruction& instruction : routine.body.instructions)
      count_instruction(instruction, code.target, times, workload);
    const double spills = spills_of(routine.body, code.target.isa->registers);
    workload.spills += times * spills;
    const Core& core = code.target.machine->core;
    const auto cycles_on = [&](const Microarchitecture& maker) {
      const bool wide = slot_bytes(routine.body, code.target) > 32;
      return times * port_cycles(routine.body, spills, wide ? maker.wide : maker.narrow);
    };
    double further = 0;
    for (const Instruction& instruction : routine.body.instructions)
      further += times * further_instructions(instruction, code.target);
    workload.additions += further;
    further *= core.cycles_per_instruction;
    const double intel = cycles_on(core.intel) + further, amd = cycles_on(core.amd) + further;
    const double busy = std::min(intel, amd);
    workload.intel_port_cycles += intel;
    workload.amd_port_cycles += amd;
    workload.dependency_cycles +=
        std::max(0.0, times * dependency_cycles(routine.body, core) - busy);
    const double second_before = workload.second_level_misses;
    workload.calls += calls;
    instructions += static_cast<double>(routine.body.instructions.size());
    workload.iterations += times;

    if (code.routines.size() > 1) workload.exposed_latency += calls * longest_chain(routine.body);

    // Inside an outer loop, a routine finds its block where the routine before it left it.
    const Footprint footprint = footprint_of(routine, code.target);
    const Size blocks =
        previous_calls > 1 ? std::min(routine.calls, previous_calls) : routine.calls;
    const double block = 2 * footprint.bytes * static_cast<double>(routine.executions()) /
                         static_cast<double>(blocks);
    const double moved = times * (footprint.bytes + footprint.wasted),
                 before = workload.first_level_misses;
    count_misses(caches, times * footprint.cold_bytes, far, workload);
    count_misses(caches, moved - times * footprint.cold_bytes, block, workload);
    workload.row_misses += times * footprint.rows * miss_rate(far, caches.second_level_bytes);
    const double missed = workload.first_level_misses - before;
    workload.first_level_data_misses += missed;
    workload.second_level_data_misses += workload.second_level_misses - second_before;
    workload.crowded_lines += times * footprint.crowded_lines;
    workload.second_level_conflicts += times * footprint.second_level_conflicts;
    workload.partial_conflicts += times * footprint.partial_conflicts;
    if (moved > 0) workload.write_misses += missed * times * footprint.fresh_bytes / moved;
    workload.conflicts += times * footprint.conflicts;
    if (moved > 0)
      workload.distant_conflicts +=
          times * footprint.conflicts * missed * Caches::line_bytes / moved;
    if (footprint.pages > caches.followed_pages) workload.unforeseen_misses += missed;
    previous_calls = routine.calls;

    for (const int number : routine.tables()) {
      const Table& table = code.tables[number];
      const auto bytes = static_cast<double>(table.length() * real);
      count_misses(caches, routine.load * bytes, everything, workload);
      const bool row_stays = routine.loops.empty() || table.loops.empty() ||
                             table.loops.back().variable != routine.loops.back().variable;
      if (!row_stays)
        count_misses(caches,
                     times * static_cast<double>(table.row_length() * real) - routine.load * bytes,
                     3 * bytes, workload);
      if (table.holds_indices())
        workload.index_loads += times * static_cast<double>(table.row_length());
    }
    const double transfers =
        (workload.first_level_misses - before) * caches.cycles_from_second_level +
        (workload.second_level_misses - second_before) * caches.cycles_from_last_level;
    workload.transfer_cycles += std::max(0.0, transfers - busy);
  }
  workload.uncached_instructions =
      std::max(0.0, instructions - static_cast<double>(caches.decoded_instructions));
  return workload;
}

std::span<const Feature> all_features() {
  static constexpr std::array features{
      Feature{"additions", &Workload::additions, 0.046},
      Feature{"multiplications", &Workload::multiplications, 0.21},
      Feature{"shuffles", &Workload::shuffles, 0.27},
      Feature{"block_moves", &Workload::block_moves, 0.43},
      Feature{"wide_arithmetic", &Workload::wide_arithmetic, 0.069},
      Feature{"wide_block_moves", &Workload::wide_block_moves, 0.31},
      Feature{"loads", &Workload::loads, 0.026},
      Feature{"stores", &Workload::stores, 0.083},
      Feature{"spills", &Workload::spills, 0.79},
      Feature{"index_loads", &Workload::index_loads, 0.21},
      Feature{"calls", &Workload::calls, 3.4},
      Feature{"iterations", &Workload::iterations, 0.86},
      Feature{"exposed_latency", &Workload::exposed_latency, 0.041},
      Feature{"uncached_instructions", &Workload::uncached_instructions, 0.09},
      Feature{"first_level_misses", &Workload::first_level_misses, 0.062},
      Feature{"second_level_misses", &Workload::second_level_misses, 0.4},
      Feature{"last_level_misses", &Workload::last_level_misses, 25},
      Feature{"conflicts", &Workload::conflicts, 2.1},
      Feature{"distant_conflicts", &Workload::distant_conflicts, 0.9},
      Feature{"unforeseen_misses", &Workload::unforeseen_misses, 0.21},
      Feature{"row_misses", &Workload::row_misses, 12},
      Feature{"barriers", &Workload::barriers, 5500},
      Feature{"intel_port_cycles", &Workload::intel_port_cycles, 0.29, 2},
      Feature{"amd_port_cycles", &Workload::amd_port_cycles, 0.29, 2},
      Feature{"dependency_cycles", &Workload::dependency_cycles, 0.48, 2},
      Feature{"transfer_cycles", &Workload::transfer_cycles, 0.2, 2},
      Feature{"first_level_data_misses", &Workload::first_level_data_misses, 0.16, 2},
      Feature{"second_level_data_misses", &Workload::second_level_data_misses, 1.4, 2},
      Feature{"write_misses", &Workload::write_misses, 0.39, 2},
      Feature{"partial_conflicts", &Workload::partial_conflicts, 0.76, 2},
      Feature{"crowded_lines", &Workload::crowded_lines, 0.4, 2},
      Feature{"second_level_conflicts", &Workload::second_level_conflicts, 2.8, 2},
      Feature{"duplicating_loads", &Workload::duplicating_loads, 0.35, 2},
  };
  return features;
}

Profile built_in_profile() {
  Profile profile;
  for (const Feature& feature : all_features()) profile.push_back(feature.built_in_weight);
  return profile;
}

double predicted_cycles(const Workload& workload, const Profile& profile) {
  double cycles = 0;
  for (std::size_t i = 0; i < profile.size(); ++i)
    cycles += profile[i] * workload.*all_features()[i].count;
  return cycles;
}

}  // namespace volute
