// How long one run of a routine's body keeps a core busy, with all its data in the first-level
// cache.
#pragma once

#include "codegen/simd/code.hpp"

namespace volute {

/// How many instructions it takes beyond the first. x86 lacks some of those for fixed point.
double further_instructions(const Instruction& instruction, const Target& target);

/// The values that have to be stored and loaded again, if the one that is needed last makes room.
double spills_of(const BasicBlock& block, int registers);

/// The instructions on the longest path through the block.
double longest_chain(const BasicBlock& block);

/// The cycles of the group of execution ports that has the most to do.
double port_cycles(const BasicBlock& block, double spills, const Ports& ports);

/// The cycles of one trip of a loop if ports were plenty: only operands hold an instruction up, and
/// a full queue those after it.
double dependency_cycles(const BasicBlock& block, const Core& core);

}  // namespace volute
