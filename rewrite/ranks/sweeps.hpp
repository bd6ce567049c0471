// A formula on an array of two or three dimensions, as what it does along each.
#pragma once

#include <variant>
#include <vector>

#include "formula/error.hpp"
#include "formula/spl/formula.hpp"

namespace volute {

/// A₀ ⊗ A₁ or A₀ ⊗ A₁ ⊗ A₂, of constant formulas. Only the last may change the length or the kind
/// of its data. It then applies first if it makes complex values of reals, and last if it makes
/// reals of complex values; otherwise the order is free.
struct Sweep {
  std::vector<Formula> axes;

  /// Whether it makes reals of complex values, or keeps their kind and has an inverse transform,
  /// such as IDFT or DCT3.
  [[nodiscard]] bool is_backward() const;
};

/// A sweep, a number, or a run-time diagonal.
using ArrayFactor = std::variant<Sweep, Scalar, Formula>;

/// The factors in the order in which they apply. At least one is a sweep, and the dimensions of
/// each are those that the one before it leaves. Throws BadInput for any other formula.
std::vector<ArrayFactor> array_factors_of(const Formula& formula);

/// The error for a part of a formula that stands in the way.
BadInput cannot_distribute(const Formula& part, const std::string& reason, const std::string& hint);

}  // namespace volute
