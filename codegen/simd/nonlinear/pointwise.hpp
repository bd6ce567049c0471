#pragma once

#include <span>

#include "codegen/simd/arithmetic.hpp"
#include "formula/spl/pointwise.hpp"

namespace volute {

/// The instructions for the expression of a Map. It takes a vector for each part of each argument
/// in turn, and gives one for each part of the result.
std::vector<Arithmetic::Value> build_pointwise(const Pointwise& expression, Domain domain,
                                               std::span<const Arithmetic::Value> arguments,
                                               Arithmetic& arithmetic);

}  // namespace volute
