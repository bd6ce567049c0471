#include "codegen/simd/registers/frame.hpp"

#include <algorithm>

#include "codegen/simd/registers/liveness.hpp"

namespace volute {
namespace {

/// The most that the values may take which a compiler can compute before a loop.
constexpr Size most_invariant_bytes = Size{4} << 10;

/// The constants, the lists of permutations, and what is loaded from rows that the innermost loop
/// does not change. A routine without loops may be inlined into one.
Size invariant_bytes(const Routine& routine, const Code& code) {
  const auto is_invariant = [&](const Instruction& instruction) {
    if (!reads_memory(instruction.op) || !instruction.address.is_in_table()) return false;
    const Table& table = code.tables[routine.scale_tables.at(instruction.address.pointer)];
    return routine.loops.empty() || table.loops.empty() ||
           table.loops.back().variable != routine.loops.back().variable;
  };
  const BasicBlock& body = routine.body;
  return (count_of(body.constants) + std::ranges::count_if(body.instructions, is_invariant)) *
         slot_bytes(body, code.target);
}

}  // namespace

std::vector<bool> pinned_values(const BasicBlock& block) {
  const std::vector<Nodes> users = users_in(block);
  std::vector<bool> pinned(users.size());
  for (std::size_t i = 0; i < users.size(); ++i) {
    const Op op = block.instructions[i].op;
    const bool folds = users[i].size() == 1 &&
                       (reads_memory(op) || (op == Op::HighHalf &&
                                             block.instructions[users[i].front()].op == Op::Store));
    pinned[i] = has_result(op) && op != Op::Constant && op != Op::LowHalf && !folds;
  }
  return pinned;
}

bool needs_frame(const BasicBlock& block, const Target& target) {
  return assign_slots(block).count > target.isa->registers;
}

bool stands_apart(const Routine& routine, const Code& code) {
  return invariant_bytes(routine, code) > most_invariant_bytes;
}

Size frame_bytes(const Code& code) {
  // A pointer may come with a stride.
  constexpr Size pointer_bytes = 16;
  Size most = 0;
  for (const Routine& routine : code.routines) {
    const Size live = assign_slots(routine.body).count * slot_bytes(routine.body, code.target),
               invariant = stands_apart(routine, code) ? 0 : invariant_bytes(routine, code);
    // Compilers do not pack their spills tightly, and may keep a constant with both signs.
    most =
        std::max(most, live * 3 / 2 + 2 * invariant + pointer_bytes * count_of(routine.pointers));
  }
  for (const Spectrum& spectrum : code.spectra) most = std::max(most, frame_bytes(*spectrum.code));
  for (const ComputedDiagonal& each : code.computed) most = std::max(most, frame_bytes(*each.code));
  return most;
}

}  // namespace volute
