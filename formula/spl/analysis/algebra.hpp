// What neighbouring factors of a product come to, before any of them is broken down.
#pragma once

#include <optional>

#include "formula/spl/formula.hpp"

namespace volute {

/// A formula as scalar · I(left) ⊗ core ⊗ I(right), with a real scalar. Nested scalars
/// that may not merge stay in the core.
struct Framed {
  explicit Framed(const Formula& formula);

  /// I(left) ⊗ formula ⊗ I(right).
  [[nodiscard]] Formula around(const Formula& formula) const;
  [[nodiscard]] bool is_like(const Framed& other) const {
    return left == other.left && right == other.right;
  }

  Scalar scalar{1};
  Size left = 1;
  Formula core;
  Size right = 1;
};

/// Whether two named transforms undo each other, but for a constant.
bool are_inverses(const Formula& a, const Formula& b);

enum class Scalars {
  /// Each stays at its factor, and constants merge only while their product is safe.
  Stay,
  /// All are one, in front of the first factor.
  InFront,
};

/// An equal formula with fewer factors: a transform cancels against its inverse, and neighbouring
/// diagonals, permutations and circulants become one. Nothing if the root offers none of that.
std::optional<Formula> collapsed(const Formula& formula, Scalars scalars = Scalars::Stay);

}  // namespace volute
