// What a request in fixed point has to keep to, and its shift.
#pragma once

#include "driver/options.hpp"

namespace volute {

/// Throws BadInput if the formula or an option does not suit the precision.
void check_fixed_point(const Formula& formula, const Options& options);

/// The most values on a side of a transform. Its tables are constants in the source.
constexpr Size max_fixed_point_values = Size{1} << 22;

/// Nothing in floating point. Throws BadInput for a request that has no form in fixed point, and
/// for a --shift without it.
std::optional<Shift> shift_for(const Specification& specification, const Options& options);

}  // namespace volute
