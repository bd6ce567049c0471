// Intel's MKL, as a peer. It is loaded where it is installed, and nothing needs it.
#pragma once

#include <optional>

#include "runtime/peers/peer.hpp"

namespace volute {

/// A complex or real DFT. Nothing if MKL is neither in $MKLROOT/lib nor known to the loader, or has
/// no such transform. MKL keeps to the instruction set of the first request in a process.
std::optional<PeerPlan> mkl_plan(const PeerRequest& request);

}  // namespace volute
