// The digits of an index that a run of stages only carries.
//
// A stage's codelet works on one digit of the index, and its loops carry the other digits from the
// source to the target unchanged. A digit that every stage of a run only carries can be fixed for
// the whole run, which so falls into independent parts: tiles for a cache, or units for a GPU.
#pragma once

#include <optional>
#include <vector>

#include "rewrite/sigma/loops.hpp"

namespace volute {

struct ParallelDim {
  Size extent;
  /// Its stride in the source of each stage, and then in the target of the last.
  std::vector<Size> strides;
  /// For each loop nest of the run, the loop variable that holds it, and its weight in that.
  std::vector<std::pair<Variable, Size>> holders;

  /// Leaves out its lowest part, which has this extent.
  void drop(Size low);
};

/// How far a variable moves all accesses, or 0 if it does not move them alike and forwards.
Size common_stride(const std::vector<Access>& accesses, Variable variable);

/// Those of a run that has only this stage.
std::vector<ParallelDim> parallel_dims_of(const Stage& stage);
/// The parts of the parallel dimensions that one more stage carries on.
std::vector<ParallelDim> carried(const std::vector<ParallelDim>& dims, const Stage& stage);

/// How many independent parts fixing them all leaves.
Size tiles_of(const std::vector<ParallelDim>& dims);

/// Splits the loops of the loop nest with this number in the run, so that each parallel dimension
/// is a loop, and gives their variables. Nothing if the parallel dimensions do not nest in its
/// loops.
std::optional<std::vector<Variable>> split_out(LoopNest& nest, const std::vector<ParallelDim>& dims,
                                               std::size_t number);

/// Takes the parallel dimensions' digits, which are 0, out of indices into the buffer with this
/// number in the run. Gives false if some index reaches into them.
bool close_up(std::vector<Access>& accesses, std::vector<ParallelDim> dims, std::size_t buffer);

}  // namespace volute
