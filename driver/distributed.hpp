// A function for MPI: the formula is distributed, and each local step is an ordinary request.
#pragma once

#include <string>

#include "codegen/mpi/function.hpp"
#include "driver/options.hpp"

namespace volute {

struct DistributedImplementation {
  DistributedFunction function;
  /// The number of the kernels' variant that this processor runs.
  std::size_t own;
  /// As --isa and --ruletree take them. The second has one item for each kernel, between bars.
  std::string isas;
  std::string ruletrees;
};

/// Throws BadInput for most of what implement_distributed() would, but at once.
void check_distributed(const Formula& formula, const Options& options);

/// A search divides its budget among the kernels.
DistributedImplementation implement_distributed(const Formula& formula, const Options& options);

}  // namespace volute
