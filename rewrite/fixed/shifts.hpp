// Turns a body with its ranges into integer code.
//
// A sum whose exponent is above that of its operands is halved. The other output of its butterfly
// is then the first operand less that half, which rounds the other way and needs no halving. The
// two change roles from one level to the next, so that their biases do not add up.
//
// Arm halves a sum in one instruction, but x86 takes several. So with the setting `prescaled` the
// operands are shifted instead, a few levels of butterflies ahead and mostly within their twiddles.
// That makes more noise, which each later level halves, so the last levels still halve their sums.
// The four products of a twiddle are then rounded one by one.
#pragma once

#include <vector>

#include "rewrite/fixed/ranges.hpp"

namespace volute {

/// How a real is held, and how far it is from the exact value, where an input is at most 1.
struct HeldReal {
  int exponent = 0;
  double worst_error = 0;
  /// The mean of the error, and its variance.
  double bias = 0;
  double noise = 0;
};

struct ShiftedBody {
  FixedDag dag;
  std::vector<Scale> factors;
  std::vector<HeldReal> outputs;
};

/// `exponents` are those that the outputs must have; none for an output that is dropped.
ShiftedBody place_shifts(const RangedDag& ranged, const std::vector<HeldReal>& inputs,
                         const std::vector<std::optional<int>>& exponents, Precision precision,
                         const Shift& shift, bool prescaled);

}  // namespace volute
