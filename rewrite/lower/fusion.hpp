// Loop fusion: where each iteration of a stage reads just what one iteration of the stage before it
// wrote, the two are one loop, and the values between them stay in registers.
#pragma once

#include <optional>

#include "rewrite/sigma/loops.hpp"

namespace volute {

/// later · earlier, if `later` is one stage that fuses with the last of `earlier`.
std::optional<Program> fused(const Program& earlier, const Program& later);

}  // namespace volute
