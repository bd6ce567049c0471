#pragma once

#include "codegen/jit/operations.hpp"

namespace volute::jit {

/// Replaces the virtual registers of a procedure by real ones, after Poletto and Sarkar (1999),
/// "Linear scan register allocation". Those that are used least for their length live among the
/// locals instead.
void allocate_registers(Procedure& procedure, const Convention& convention);

}  // namespace volute::jit
