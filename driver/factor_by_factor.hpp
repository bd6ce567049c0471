// A product as an application would compute it from a library: one call for each factor, with the
// data going through memory in between.
#pragma once

#include <optional>
#include <vector>

#include "driver/generate.hpp"
#include "runtime/toolchain/compiler.hpp"
#include "runtime/verify/timing.hpp"

namespace volute {

/// The code for each factor, in the order of application, and each for a library of its own. None
/// unless the formula is a short product on contiguous arrays, with a factor that FFTW offers.
std::vector<Generated> generate_factors(const Formula& formula, const Options& options);

struct CompiledFactor {
  Generated generated;
  Callable function;
};

/// Who computes the factors that FFTW offers.
enum class Provider { Volute, Fftw };

/// Runs the factors from the first of these arrays to the second. Nothing if FFTW is to compute a
/// transform for which it has no plan.
std::optional<Contender> factor_by_factor(const std::vector<CompiledFactor>& factors,
                                          Provider provider, const std::vector<void*>& arrays);

}  // namespace volute
