// A microcontroller's load reaches only a little beyond its pointer, but can advance it. So its
// innermost loops have a cursor for each row of the data: a pointer that goes along with the loop.
#pragma once

#include <vector>

#include "codegen/simd/code.hpp"

namespace volute {

/// As few addresses as leave each access of the body within reach of one before it, in order.
std::vector<Address> rows_in_reach(const Routine& routine, const Code& code);

/// Those, if the routine runs with cursors, and else none.
std::vector<Address> cursors_of(const Routine& routine, const Code& code);

}  // namespace volute
