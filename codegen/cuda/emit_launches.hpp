// The device code of a grid.
#pragma once

#include <string>

#include "codegen/c/writer.hpp"
#include "codegen/simd/code.hpp"

namespace volute {

/// Writes a __global__ function for each launch, and gives the statements that start them all. They
/// are in terms of the parameter list, `batch`, `work`, `stream` and `status`.
std::string emit_launches(const Code& code, const std::string& prefix, CWriter& writer);

/// Writes the __device__ function `name` for code from to_block(), with its tables.
void emit_block_function(const Code& code, const std::string& name, CWriter& writer);

}  // namespace volute
