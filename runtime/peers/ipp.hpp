// Intel's IPP, as a peer. It is loaded where it is installed, and nothing needs it.
#pragma once

#include <optional>

#include "runtime/peers/peer.hpp"

namespace volute {

/// A complex or real DFT, a DCT-II or a DCT-III, on contiguous values and out of place. In two
/// dimensions, IPP has them only in f32, and its real DFT packs the spectrum in another way. A
/// batch is a loop. Nothing if the loader does not find IPP.
std::optional<PeerPlan> ipp_plan(const PeerRequest& request);

}  // namespace volute
