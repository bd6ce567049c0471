#pragma once

#include "codegen/simd/code.hpp"

namespace volute {

/// Where a routine has too many live values for the stack, or with Helium for the registers, it
/// keeps the rest in the scratch.
void spill_to_scratch(Code& code);

}  // namespace volute
