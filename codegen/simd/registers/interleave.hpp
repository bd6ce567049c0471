// The order that needs the fewest registers finishes one chain of dependent instructions before it
// starts the next. Those fill a core's queues while they wait, and keep it from seeing other work.
#pragma once

#include "codegen/simd/code.hpp"

namespace volute {

/// List scheduling: where the next instruction would wait for an operand, one of the `window` after
/// it that would not goes first, unless that takes more registers than the target has.
BasicBlock interleave_chains(const BasicBlock& block, const std::vector<Pointer>& pointers,
                             Size window, const Target& target);

}  // namespace volute
