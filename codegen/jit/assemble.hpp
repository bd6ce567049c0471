// The third back end: from the statement tree to machine code, with no compiler.
//
//     statements → operations on virtual registers → operations on real ones → bytes
//               lower                      linear scan                    asmjit
//
// A codelet takes its own way into those operations, because its order is already the one that
// needs few registers: selection.hpp lists the encodings of each instruction, and
// vector_registers.hpp picks among them as it gives out registers.
#pragma once

#include <functional>

#include "codegen/ir/statement.hpp"
#include "codegen/jit/image.hpp"

namespace volute::jit {

struct AssemblyOptions {
  /// Only scalar code is for either.
  Architecture architecture;
  /// The one of the module's variants that runs.
  std::size_t variant = 0;
  bool listing = false;
  /// Is called before each codelet, and may throw.
  std::function<void()> checkpoint{};
};

/// Whether Volute was built with asmjit.
bool has_assembler();

/// Throws Unavailable if it was not.
Image assemble(const ir::Module& module, const AssemblyOptions& options);

}  // namespace volute::jit
