#pragma once

#include <string_view>

#include "formula/number/integers.hpp"

namespace volute {

/// The kind of data on one side of a formula.
enum class Domain { Real, Complex };

/// How many reals one value takes.
constexpr Size parts_of(Domain domain) { return domain == Domain::Complex ? 2 : 1; }

constexpr std::string_view name_of(Domain domain) {
  return domain == Domain::Real ? "real" : "complex";
}

}  // namespace volute
