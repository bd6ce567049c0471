#pragma once

#include <string>

#include "formula/number/integers.hpp"

namespace volute::test {

/// The start of a line of shell that runs a program on so many ranks, and ends it if it hangs.
/// Without TCP, Open MPI has nothing to say about a machine with no network.
inline std::string on_ranks(Size ranks) {
  return "TMPDIR=$PWD OMPI_MCA_btl=^tcp OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
         "timeout 300 mpirun "
         "--oversubscribe -n " +
         std::to_string(ranks) + ' ';
}

}  // namespace volute::test
