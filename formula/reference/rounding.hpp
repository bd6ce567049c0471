// What a formula gives when its factors are applied in turn in floating point.
//
// One such run may be exact by luck, and another order of the same sums may not. So each rounding
// is drawn at random, as in Monte Carlo arithmetic, and several runs show how large errors are.
#pragma once

#include <memory>
#include <vector>

#include "formula/number/float_format.hpp"
#include "formula/spl/formula.hpp"

namespace volute {

/// Direct sums keep a small output accurate beside large ones, and the way through a DFT does not.
enum class Filters {
  Direct,
  ThroughDft,  ///< but for those that need direct sums
};

class RoundedEvaluator {
 public:
  RoundedEvaluator(Formula formula, Domain input, const FloatFormat& format, Filters filters);

  /// As evaluate_reals(), with other roundings in each call. A value that comes within a factor of
  /// 64 of the format's largest is infinite, because code may need that much room.
  std::vector<Real> operator()(const std::vector<Real>& x);

 private:
  class Numbers;

  Formula formula_;
  Domain input_;
  std::shared_ptr<Numbers> numbers_;
};

}  // namespace volute
