// A generated function for MPI.
#pragma once

#include <string>
#include <vector>

#include "codegen/ir/function.hpp"
#include "rewrite/ranks/distribution.hpp"

namespace volute {

struct DistributedFunction {
  /// A C identifier, and the stem of both file names.
  std::string name;
  Specification specification;
  /// The shell command that makes the files again.
  std::string command;
  Distribution distribution;
  /// One for each step, for one thread.
  std::vector<Function> kernels;
  /// Of each rank, which divide its tiles.
  Size threads;

  [[nodiscard]] Precision precision() const { return kernels.front().code().target.precision; }
  /// Of each rank.
  [[nodiscard]] Size table_bytes() const;
  /// What a thread needs for a step: a tile of each array and the kernel's scratch, each from the
  /// start of a cache line.
  [[nodiscard]] Size room_bytes(std::size_t step) const;
  /// The scratch of a rank that does not depend on their number: room for each thread.
  [[nodiscard]] Size work_bytes() const;
  /// Of all ranks together, with this variant of the kernels, if all tiles are full.
  [[nodiscard]] OperationCount operations(std::size_t variant) const;
};

}  // namespace volute
