// Checks and times code for WebAssembly under Node.
#pragma once

#include "driver/check.hpp"
#include "runtime/verify/wasm/module.hpp"

namespace volute {

/// Whether the options' code is for WebAssembly alone, and so cannot run in this process.
bool is_for_wasm(const Options& options);

class WasmChecker {
 public:
  /// Throws Unavailable at once if this machine lacks anything that the checks need.
  WasmChecker(const Formula& formula, const Options& options);

  [[nodiscard]] Verification verify(const Generated& generated) const;
  /// Beside the scalar code for the same request, in the faster of its builds with and without
  /// the compiler's own vectoriser.
  [[nodiscard]] Benchmark bench(const Generated& generated, const Generated& scalar,
                                Placement placement) const;

 private:
  [[nodiscard]] WasmModule build(const Generated& generated, bool vectorises) const {
    return {tools_, {&generated.function(), 1}, vectorises};
  }
  [[nodiscard]] Judge judge_of(const Generated& generated) const {
    return {generated.specification, generated.target.precision, reference_, seed_};
  }

  WasmTools tools_;
  Reference reference_;
  std::uint64_t seed_;
};

}  // namespace volute
