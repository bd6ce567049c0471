// The processor that runs this program.
#pragma once

#include <optional>

namespace volute {

/// `Other` is any with vectors of 128 bits, for which the C compiler picks the instructions.
enum class Architecture { X86_64, AArch64, ArmM, Wasm, Other };

/// Nothing if it has no vectors that Volute knows of.
std::optional<Architecture> host_architecture();

/// With FMA.
bool host_has_avx2();
/// F, DQ, VL and BW.
bool host_has_avx512();

}  // namespace volute
