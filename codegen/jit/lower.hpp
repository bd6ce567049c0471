#pragma once

#include "codegen/jit/unit.hpp"

namespace volute::jit {

/// The operations of a procedure, with virtual registers. What it calls is either taken in, or
/// added to the unit first. The body of a loop that threads divide becomes a procedure too.
Procedure lower(const ir::Procedure& source, Unit& unit);

}  // namespace volute::jit
