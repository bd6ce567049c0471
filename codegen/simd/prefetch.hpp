#pragma once

#include "codegen/simd/code.hpp"

namespace volute {

/// Ends the body with a prefetch for each cache line that a later iteration will take from a cold
/// argument. Lines that follow one another along a long loop are left to the hardware.
void add_prefetches(Routine& routine, const Target& target);

/// Follows each access to a new line of a caller's array with a prefetch of that line in the next
/// array. Memory then delivers it while this call computes.
void prefetch_next_array(Routine& routine, BufferId side, const Code& code);

}  // namespace volute
