// The stack frame that a C compiler makes for a routine, and what keeps that small.
// A call may take 32 KiB in all.
#pragma once

#include <vector>

#include "codegen/simd/code.hpp"

namespace volute {

/// For each instruction, whether its result has to be in a register at that point. That keeps a
/// compiler to our order. What it can fold into the instruction of its only user is left free.
std::vector<bool> pinned_values(const BasicBlock& block);

/// Whether the block has more live values than the target has registers.
bool needs_frame(const BasicBlock& block, const Target& target);

/// Whether its body has to be a function that is not inlined, with the loops around the call. A
/// compiler would otherwise move its many constants out of a loop, and onto the stack.
bool stands_apart(const Routine& routine, const Code& code);

/// A bound on the frame of any of the code's routines, or of those that fill its tables.
Size frame_bytes(const Code& code);

}  // namespace volute
