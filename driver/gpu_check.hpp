// Holds CUDA code against FFTW, on a GPU if there is one and else on the CPU.
#pragma once

#include <optional>

#include "driver/check.hpp"
#include "runtime/toolchain/gpu.hpp"
#include "runtime/toolchain/shim.hpp"

namespace volute {

class GpuChecker {
 public:
  /// Throws Unavailable at once if this machine lacks anything that the check needs.
  GpuChecker(const Formula& formula, const Options& options);

  [[nodiscard]] Verification verify(const Generated& generated) const;

 private:
  /// One of the two.
  std::optional<Toolkit> toolkit_;
  std::optional<Shim> shim_;
  Reference reference_;
  std::uint64_t seed_;
};

/// The request's own batch if it has one, and else one that does not fill the last block.
Specification with_checked_batch(const Generated& generated);

}  // namespace volute
