// The digits of an index that a run of stages only carries.
//
// A stage's kernel works on one digit of the index, and its loops carry the other digits from the
// source to the target unchanged. A digit that every stage of a run only carries can be fixed for
// the whole run, which so falls into independent parts: tiles for a cache, or units for a GPU.
#pragma once

#include <optional>
#include <vector>

#include "rewrite/loops.hpp"

namespace volute {

struct Strand {
  Size extent;
  /// Its stride in the source of each stage, and then in the target of the last.
  std::vector<Size> strides;
  /// For each piece of the run, the loop variable that holds it, and its weight in that.
  std::vector<std::pair<Variable, Size>> holders;

  /// Leaves out its lowest part, which has this extent.
  void drop(Size low);
};

/// How far a variable moves all ports, or 0 if it does not move them alike and forwards.
Size common_stride(const std::vector<Port>& ports, Variable variable);

/// Those of a run that has only this stage.
std::vector<Strand> strands_of(const Stage& stage);
/// The parts of the strands that one more stage carries on.
std::vector<Strand> carried(const std::vector<Strand>& strands, const Stage& stage);

/// How many independent parts fixing them all leaves.
Size tiles_of(const std::vector<Strand>& strands);

/// Splits the loops of the piece with this number in the run, so that each strand is a loop, and
/// gives their variables. Nothing if the strands do not nest in its loops.
std::optional<std::vector<Variable>> split_out(Piece& piece, const std::vector<Strand>& strands,
                                               std::size_t number);

/// Takes the strands' digits, which are 0, out of indices into the vector with this number in the
/// run. Gives false if some index reaches into them.
bool close_up(std::vector<Port>& ports, std::vector<Strand> strands, std::size_t vector);

}  // namespace volute
