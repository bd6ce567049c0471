// The arithmetic of one iteration of a loop nest, on vectors.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "codegen/simd/arithmetic.hpp"
#include "codegen/simd/factors.hpp"

namespace volute {

/// One real of an operand.
struct OperandReal {
  BufferId buffer;
  Index index;
};

/// What the codelets of one routine share.
struct CodeletContext {
  BlockBuilder& builder;
  Shuffler& shuffler;
  DagCache& dags;
  /// By the numbers that the scalings give.
  std::map<int, ScaleRow>& scales;
  /// Gives a vector for each list of reals, which has one for each lane.
  std::function<std::vector<Node>(const std::vector<std::vector<OperandReal>>&)> load_operands;
};

/// Takes a vector for each access, or for each pair of accesses if the loop nest is paired, and
/// gives those for the outputs. An input may be no_node for zero.
std::vector<Node> build_codelet(const LoopNest& nest, Schedule schedule,
                                const std::vector<Node>& inputs, const CodeletContext& context);

}  // namespace volute
