// How C spells the loads and stores that convert between reals and another type of element.
#pragma once

#include <string>

#include "codegen/simd/code.hpp"

namespace volute {

/// A pattern with the fields of intrinsics.cpp.
std::string converting_access(const Instruction& instruction, const Target& target);

}  // namespace volute
