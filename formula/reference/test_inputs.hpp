// The random inputs with which every check calls generated code.
#pragma once

#include "formula/spl/specification/specification.hpp"

namespace volute {

/// They are chosen so that nothing leaves the range of the precision on the way to the results, and
/// so that those fill the type of the output without saturating it.
struct TestInputs {
  TestInputs(const Specification& specification, Precision precision);

  /// The input for a draw from [-1, 1), as volute_sketch_value() gives it. It is exact in the type
  /// of the input.
  [[nodiscard]] double operator()(double draw) const;

  /// A power of two.
  double scale = 1;
  /// Each is a multiple of this, unless it is 0.
  double step = 0;
  /// For an unsigned type, and for a Map that has no value for a negative input.
  bool positive = false;
};

/// Exact results, within the range of the output's integers.
std::vector<Real> saturated(std::vector<Real> results, const DataLayout& layout);

}  // namespace volute
