// A routine as a procedure that knows nothing of the transform's size: two loops whose counts and
// strides are parameters, as is the distance between the rows that its codelet takes. The routines
// of many sizes then have the same text, and a library holds that once.
#pragma once

#include <vector>

#include "codegen/ir/scope.hpp"

namespace volute::ir {

/// Whether the routine asks for that, and all of its addresses are affine.
bool can_be_shared(const Routine& routine, const Code& code);

/// Adds the procedure unless the section has it, and gives its call, within any further loops.
/// `arrays` has the start of each argument.
Statements call_shared_stage(const Routine& routine, const Code& code,
                             const std::vector<Expr>& arrays, const std::vector<Expr>& tables,
                             Section& section);

}  // namespace volute::ir
