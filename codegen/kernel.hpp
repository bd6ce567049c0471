// The arithmetic of one iteration of a piece, on vectors.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "codegen/arithmetic.hpp"
#include "codegen/tables.hpp"

namespace volute {

/// A table of scale factors in the making.
struct ScaleRow {
  Table table;
  /// The widest vector that has been put into it.
  Size width = 1;
};

/// One real of a run-time diagonal.
struct DiagonalReal {
  VectorId vector;
  Index index;
};

/// Gives a vector for each list of such reals, which has one for each lane.
using DiagonalLoader =
    std::function<std::vector<Node>(const std::vector<std::vector<DiagonalReal>>&)>;

/// What the kernels of one routine share.
struct KernelContext {
  BlockBuilder& builder;
  Shuffler& shuffler;
  NetworkCache& networks;
  /// By the numbers that the scalings give.
  std::map<int, ScaleRow>& scales;
  /// Those of the program, among which the diagonals are found by name.
  const std::vector<Vector>& vectors;
  DiagonalLoader load_diagonals;
};

/// Takes a vector for each port, or for each pair of ports if the piece is paired, and gives those
/// for the outputs. An input may be no_node for zero.
std::vector<Node> build_kernel(const Piece& piece, Choices choices, const std::vector<Node>& inputs,
                               const KernelContext& context);

}  // namespace volute
