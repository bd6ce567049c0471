// Straight-line code as statements of C.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "codegen/c/intrinsics.hpp"
#include "codegen/c/writer.hpp"
#include "codegen/simd/code.hpp"

namespace volute {

/// Writes the constants, and gives the name of every instruction's result.
std::vector<std::string> declare_constants(const BasicBlock& block, const Intrinsics& intrinsics,
                                           CWriter& writer);

struct MemoryOperand {
  std::string pointer;
  std::string offset;
  /// Whether a compiler must forget what it has stored there.
  bool opaque = false;
};

/// Writes all other instructions.
void emit_instructions(const BasicBlock& block, const std::vector<std::string>& names,
                       const Intrinsics& intrinsics,
                       const std::function<MemoryOperand(const Address&)>& operand_at,
                       CWriter& writer);

}  // namespace volute
