// The reorderings and signs that the rules for real transforms are written with.
#pragma once

#include "formula/spl/formula.hpp"

namespace volute::rules {

/// Two copies of n values, one after the other.
Formula twice(Size n);

/// h for DCT1(h + 1) and for DST1(h - 1), whose data has the period 2h; else 0.
Size half_period_of_type_one(const Formula& formula);

/// The values at even places, and then those at odd places.
Formula evens_then_odds(Size n);

/// The values at even places, and then those at odd places in reverse.
Formula evens_then_odds_reversed(Size n);

/// The diagonal of 1, -1, 1, -1, …
Formula alternating_signs(Size n);

}  // namespace volute::rules
