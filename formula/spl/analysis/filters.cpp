#include "formula/spl/analysis/filters.hpp"

#include "formula/number/magnitudes.hpp"

namespace volute {

bool needs_direct_sums(const std::vector<Scalar>& taps, Size exponent) {
  constexpr int widest_spread = 12;
  Magnitudes magnitudes;
  Size nonzeros = 0;
  for (const Scalar& tap : taps) {
    magnitudes |= Magnitudes(tap.value());
    nonzeros += tap.value() != 0 ? 1 : 0;
  }
  return exponent * (nonzeros - 1) < most_direct_taps && magnitudes.spread() > widest_spread;
}

}  // namespace volute
