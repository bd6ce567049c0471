// The cost of code on a core that has no caches and runs one instruction after the other.
#pragma once

#include "codegen/simd/code.hpp"

namespace volute {

/// Whether code is likely to run on such a core. Scalar code in f32 is, if its arrays are small.
bool is_for_microcontroller(const Target& target, Size data_bytes);

/// About how many instructions one call runs.
double executed_instructions(const Code& code);

}  // namespace volute
