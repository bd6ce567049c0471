#include "codegen/c/emit_block.hpp"

#include <algorithm>

#include "codegen/simd/frame.hpp"

namespace volute {

std::vector<std::string> declare_constants(const BasicBlock& block, const Intrinsics& intrinsics,
                                           CWriter& writer) {
  std::vector<std::string> names;
  int constants = 0, values = 0;
  for (const Instruction& instruction : block.instructions) {
    if (instruction.op == Op::Constant) {
      names.push_back(fmt::format("k{}", constants++));
      writer.line("const {} {} = {};", intrinsics.type(instruction.lanes), names.back(),
                  intrinsics.constant(instruction.lanes, block.constants[instruction.immediate]));
    } else {
      names.push_back(has_result(instruction.op) ? fmt::format("t{}", values++) : "");
    }
  }
  return names;
}

void emit_instructions(const BasicBlock& block, const std::vector<std::string>& names,
                       const Intrinsics& intrinsics,
                       const std::function<MemoryOperand(const Address&)>& operand_at,
                       CWriter& writer) {
  const std::vector<bool> pinned = pinned_values(block);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Instruction& instruction = block.instructions[i];
    if (instruction.op == Op::Constant) continue;
    std::array<std::string, 3> operands;
    std::transform(instruction.operands.begin(), instruction.operands.end(), operands.begin(),
                   [&](Node node) { return node == no_node ? "" : names[node]; });
    const auto [pointer, offset, opaque] =
        accesses_memory(instruction.op) ? operand_at(instruction.address) : MemoryOperand();
    const std::string expression =
        intrinsics.expression(instruction, block, operands, pointer, offset);
    if (has_result(instruction.op)) {
      writer.line("const {} {} = {};", intrinsics.type(instruction.lanes), names[i],
                  intrinsics.pins() && pinned[i] ? "VOLUTE_PIN(" + expression + ')' : expression);
    } else {
      writer.line("{};", expression);
      if (opaque) writer.line("VOLUTE_HAS_EFFECTS();");
    }
  }
}

}  // namespace volute
