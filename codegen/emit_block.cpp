#include "codegen/emit_block.hpp"

#include <algorithm>

#include "codegen/frame.hpp"

namespace volute {

std::vector<std::string> declare_constants(const Block& block, const Spelling& spelling,
                                           CWriter& writer) {
  std::vector<std::string> names;
  int constants = 0, values = 0;
  for (const Instruction& instruction : block.instructions) {
    if (instruction.op == Op::Constant) {
      names.push_back(fmt::format("k{}", constants++));
      writer.line("const {} {} = {};", spelling.type(instruction.lanes), names.back(),
                  spelling.constant(instruction.lanes, block.constants[instruction.immediate]));
    } else {
      names.push_back(has_result(instruction.op) ? fmt::format("t{}", values++) : "");
    }
  }
  return names;
}

void emit_instructions(const Block& block, const std::vector<std::string>& names,
                       const Spelling& spelling,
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
        spelling.expression(instruction, block, operands, pointer, offset);
    if (has_result(instruction.op)) {
      writer.line("const {} {} = {};", spelling.type(instruction.lanes), names[i],
                  spelling.pins() && pinned[i] ? "VOLUTE_PIN(" + expression + ')' : expression);
    } else {
      writer.line("{};", expression);
      if (opaque) writer.line("VOLUTE_HAS_EFFECTS();");
    }
  }
}

}  // namespace volute
