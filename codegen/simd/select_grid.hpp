#pragma once

#include "codegen/dag/linear_dag.hpp"
#include "codegen/simd/code.hpp"

namespace volute {

/// Gives each task of a grid its instructions and its tables.
Code select_instructions(Grid grid, const Arrays& arrays, const Target& target, DagCache& dags);

}  // namespace volute
