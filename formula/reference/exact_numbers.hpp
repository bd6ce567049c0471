#pragma once

#include <map>
#include <optional>

#include "formula/reference/apply.hpp"
#include "formula/reference/textbook_dft.hpp"
#include "formula/spl/definitions.hpp"

namespace volute {

/// The algebra in which applying a formula is the reference evaluator.
class ExactNumbers {
 public:
  using Part = Real;
  using Values = std::vector<Parts<Real>>;

  static Real sum(std::span<const Weighted<Real>> terms);
  static bool is_zero(const Real& part) { return part == 0; }
  std::optional<Values> whole(const Formula& f, const Values& x);

  /// A Map, with each value on the way through `rounding` if there is one.
  static Values mapped(const spl::Map& map, const Values& x,
                       const PointwiseRounding& rounding = {});

 private:
  std::map<Size, TextbookDft> dfts_;
};

}  // namespace volute
