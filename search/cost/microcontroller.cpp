#include "search/cost/microcontroller.hpp"

#include <set>

#include "codegen/simd/registers/cursors.hpp"
#include "search/cost/core.hpp"

namespace volute {
namespace {

constexpr double per_call = 12, per_trip = 1.5, per_entered_loop = 10;
/// Of an FPU without vectors.
constexpr int float_registers = 32;

double instructions_for(const Instruction& instruction, const Target& target) {
  // A pair of reals in ordinary registers has no product of its own.
  const bool packed = target.is_packed();
  switch (instruction.op) {
    case Op::Constant: return 0;
    case Op::Multiply: return packed ? 4 : 1;
    case Op::MultiplyComplex: return packed ? 4 : 2;
    case Op::Broadcast: return 2;
    case Op::Permute: return 2.0 * instruction.lanes;
    // A gather takes no offset, and fewer lanes take a predicate.
    default:
      return instruction.scattered                                                              ? 2
             : accesses_memory(instruction.op) && instruction.lanes < target.lanes() && !packed ? 2
                                                                                                : 1;
  }
}

/// A cursor with one access advances for nothing. Without cursors, each row takes an addition.
double address_instructions(const Routine& routine, const Code& code) {
  const std::vector<Address> rows = rows_in_reach(routine, code);
  if (cursors_of(routine, code).empty()) return 3 + 1.5 * static_cast<double>(rows.size());
  std::vector<std::set<Size>> offsets(rows.size());
  for (const Instruction& each : routine.body.instructions) {
    if (accesses_memory(each.op))
      offsets[std::ranges::upper_bound(rows, each.address) - rows.begin() - 1].insert(
          each.address.offset);
  }
  return static_cast<double>(
      std::ranges::count_if(offsets, [](const std::set<Size>& each) { return each.size() > 1; }));
}

}  // namespace

bool is_for_microcontroller(const Target& target, Size data_bytes) {
  return target.isa->microcontroller ||
         (!target.is_gpu() && target.lanes() == 1 && target.precision == Precision::F32 &&
          target.threads == 1 && data_bytes <= target.machine->caches.first_level_bytes);
}

double executed_instructions(const Code& code) {
  double total = 0;
  for (const Routine& routine : code.routines) {
    const BasicBlock& body = routine.body;
    // A loop keeps its constants and its lists of offsets in registers, or else loads them again.
    // With Helium, one value for all lanes needs no vector, and GCC spills in two instructions.
    const bool is_helium = code.target.isa->gathers;
    const int registers = code.target.lanes() == 1 ? float_registers : code.target.isa->registers;
    const auto constants = static_cast<int>(std::ranges::count_if(
        body.constants,
        [&](const std::vector<double>& each) { return !is_helium || each.size() > 1; }));
    const double of_spill = is_helium ? 4 : 2,
                 kept = of_spill * spills_of(body, std::max(registers - constants, 2)),
                 loaded = of_spill * spills_of(body, registers) + 2 * constants;
    double each = per_trip + std::min(kept, loaded) + address_instructions(routine, code);
    for (const Instruction& instruction : body.instructions)
      each += instructions_for(instruction, code.target);
    if (routine.index_table)
      each += static_cast<double>(code.tables[*routine.index_table].row_length());
    const auto trips = static_cast<double>(routine.executions());
    const auto inner =
        static_cast<double>(routine.loops.empty() ? 1 : routine.loops.back().trips());
    total +=
        per_call * static_cast<double>(routine.calls) + trips * (each + per_entered_loop / inner);
  }
  return total;
}

}  // namespace volute
