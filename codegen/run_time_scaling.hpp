// Multiplies by the entries of run-time diagonals. Those come from the caller's arrays, in the
// caller's order, so they are loaded like data and not like a table.
#pragma once

#include <vector>

#include "codegen/arithmetic.hpp"
#include "codegen/kernel.hpp"

namespace volute {

/// Takes the run-time entries out of a scaling, and applies them to the vectors of a kernel.
void apply_run_time_entries(Scaling& scaling, const Piece& piece, const KernelContext& context,
                            Arithmetic& arithmetic, std::vector<Arithmetic::Value>& x);

}  // namespace volute
