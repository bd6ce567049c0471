#include "rules/real/orders.hpp"

#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/transforms.hpp"

namespace volute::rules {
namespace {

/// The same as evens_then_odds, but the last value of an odd length stays last.
Formula deal(Size n) { return n == 1 ? identity(1) : embedded(0, stride(n - n % 2, 2), n % 2); }

}  // namespace

Formula twice(Size n) { return tensor(ones(2, 1), identity(n)); }

Size half_period_of_type_one(const Formula& formula) {
  if (size_in(Family::Dct1, formula) > 0) return formula.rows() - 1;
  return size_in(Family::Dst1, formula) > 0 ? formula.rows() + 1 : 0;
}

Formula evens_then_odds(Size n) {
  return n % 2 == 0 ? deal(n) : embedded(n / 2, rotation(n - n / 2, 1)) * deal(n);
}

Formula evens_then_odds_reversed(Size n) { return embedded(n / 2, reversal(n - n / 2)) * deal(n); }

Formula alternating_signs(Size n) {
  if (n == 1) return identity(1);
  return embedded(0, tensor(identity(n / 2), diagonal({Scalar(1), Scalar(-1)})), n % 2);
}

}  // namespace volute::rules
