#pragma once

#include <optional>
#include <string>

#include "formula/spl/formula.hpp"

namespace volute {

/// Nothing if two formulas are the same matrix, up to the rounding of a double; otherwise, in
/// words, where they differ. It tries a few vectors, so it costs a few evaluations at any size.
std::optional<std::string> find_difference(const Formula& a, const Formula& b);

}  // namespace volute
