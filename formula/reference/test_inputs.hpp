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

/// Exact results as the output has them: with any shift, and within the range of its integers.
std::vector<Real> as_stored(std::vector<Real> results, const DataLayout& layout,
                            Precision precision);

/// In fixed point: inputs of one transform, each of which drives one real of the results as far as
/// it can go, up or down. There are two for every real, unless the formula is large.
std::vector<std::vector<Real>> extreme_inputs(const Specification& specification,
                                              Precision precision, std::uint64_t seed);

}  // namespace volute
