#pragma once

#include "codegen/simd/code.hpp"

namespace volute {

/// Spreads over the body a prefetch for each cache line that a later iteration will take from a
/// cold argument. Lines that follow one another along a long loop, and pointers that run
/// backwards, are left to the hardware.
void add_prefetches(Routine& routine, const Schedule& schedule, const Code& code);

/// For each line of a caller's array that the body accesses, prefetches that line of the next
/// array. Memory then delivers it while this call computes.
void prefetch_next_array(Routine& routine, BufferId side, const Code& code);

}  // namespace volute
