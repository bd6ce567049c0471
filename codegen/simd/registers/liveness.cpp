#include "codegen/simd/registers/liveness.hpp"

#include <algorithm>
#include <utility>

namespace volute {

std::vector<Nodes> users_in(const BasicBlock& block) {
  std::vector<Nodes> users(block.instructions.size());
  for (auto node = static_cast<Node>(users.size()) - 1; node >= 0; --node) {
    for (const Node operand : block.instructions[node].operands) {
      if (operand != no_node && (users[operand].empty() || users[operand].back() != node))
        users[operand].push_back(node);
    }
  }
  return users;
}

Slots assign_slots(const BasicBlock& block) {
  std::vector<Nodes> users = users_in(block);
  std::vector<int> slots(users.size());
  SlotPool pool;
  for (Node node = 0; node < count_of(users); ++node) {
    const Instruction& instruction = block.instructions[node];
    for (const Node operand : instruction.operands) {
      if (operand == no_node || users[operand].empty() || users[operand].front() != node) continue;
      users[operand].clear();
      pool.give_back(slots[operand]);
    }
    if (has_result(instruction.op)) slots[node] = pool.take();
  }
  return {std::move(slots), pool.count()};
}

Size widest_lanes(const BasicBlock& block, const Target& target) {
  Size lanes = target.block_lanes();
  for (const Instruction& instruction : block.instructions)
    lanes = std::max<Size>(lanes, instruction.lanes);
  return lanes;
}

Size slot_bytes(const BasicBlock& block, const Target& target) {
  return widest_lanes(block, target) * bytes_of(target.precision);
}

}  // namespace volute
