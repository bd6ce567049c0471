// Intel's MKL, as a second peer. It is loaded where it is installed, and nothing needs it.
#pragma once

#include <optional>
#include <vector>

#include "formula/spl/arrays.hpp"
#include "machine/isa.hpp"
#include "runtime/verify/timing.hpp"

namespace volute {

/// Runs a complex or real DFT on these arrays. Nothing if MKL is neither in $MKLROOT/lib nor known
/// to the loader, or has no such transform.
std::optional<Contender> mkl_plan(const Formula& formula, const Arrays& arrays, Precision precision,
                                  Size threads, const std::vector<void*>& pointers);

}  // namespace volute
