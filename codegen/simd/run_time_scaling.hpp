// Multiplies by the entries of run-time diagonals. Those come from the caller's arrays, in the
// caller's order, so they are loaded like data and not like a table.
#pragma once

#include <vector>

#include "codegen/simd/arithmetic.hpp"
#include "codegen/simd/codelet.hpp"

namespace volute {

/// Takes the run-time entries out of a scaling, and applies them to the vectors of a codelet.
void apply_run_time_entries(Scaling& scaling, const LoopNest& nest, const CodeletContext& context,
                            Arithmetic& arithmetic, std::vector<Arithmetic::Value>& x);

}  // namespace volute
