#pragma once

#include "codegen/jit/expressions.hpp"

namespace volute::jit {

/// Emits a codelet. The loops past the depth `own_depth` hold nothing else, so vector registers
/// keep their values throughout those.
void lower_codelet(const ir::RunCodelet& codelet, int own_depth, Builder& builder,
                   Evaluator& evaluate, Unit& unit);

}  // namespace volute::jit
