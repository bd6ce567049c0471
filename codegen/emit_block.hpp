// Straight-line code as statements of C.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "codegen/c_writer.hpp"
#include "codegen/code.hpp"
#include "codegen/spelling.hpp"

namespace volute {

/// Writes the constants, and gives the name of every instruction's result.
std::vector<std::string> declare_constants(const Block& block, const Spelling& spelling,
                                           CWriter& writer);

struct MemoryOperand {
  std::string pointer;
  std::string offset;
  /// Whether a compiler must forget what it has stored there.
  bool opaque = false;
};

/// Writes all other instructions.
void emit_instructions(const Block& block, const std::vector<std::string>& names,
                       const Spelling& spelling,
                       const std::function<MemoryOperand(const Address&)>& operand_at,
                       CWriter& writer);

}  // namespace volute
