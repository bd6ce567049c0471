// The instructions for a body in fixed point. They do just what its DAG says, to each lane.
#pragma once

#include <vector>

#include "codegen/simd/factors.hpp"

namespace volute {

/// As build_codelet().
std::vector<Node> build_fixed_codelet(const LoopNest& nest, const FixedCodelet& codelet,
                                      const std::vector<Node>& inputs, FactorLoader& factors,
                                      BlockBuilder& builder, Shuffler& shuffler);

}  // namespace volute
