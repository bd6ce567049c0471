// The body of a loop nest in fixed point: straight-line code on integers, in which every shift and
// every rounding has its place. Code generation only spells it in vectors, so all instruction sets
// give the same bits.
#pragma once

#include <compare>
#include <memory>
#include <span>
#include <vector>

#include "rewrite/sigma/scale.hpp"

namespace volute {

struct FixedDag {
  enum class Op {
    Input,  ///< the one with the number a
    Zero,
    Add,
    Subtract,
    // Half of the result, rounded down.
    HalfAdd,
    HalfSubtract,
    // The factors are at most 1 in magnitude, and each result is rounded once, to nearest.
    TimesRe,    ///< a times the real part of the factor
    TimesIm,    ///< a times its imaginary part
    ProductRe,  ///< the real part of (a + i·b) times the factor
    ProductIm,
  };

  struct Node {
    Op op;
    int a = -1;
    int b = -1;
    int factor = -1;
    /// Whether a complex product takes the conjugate of its factor.
    bool conjugated = false;
    /// Whether the result may be beyond the range, and then becomes its end. No other can be.
    bool saturates = false;

    [[nodiscard]] bool adds() const { return op >= Op::Add && op <= Op::HalfSubtract; }
    [[nodiscard]] bool halves() const { return op == Op::HalfAdd || op == Op::HalfSubtract; }
    [[nodiscard]] bool subtracts() const { return op == Op::Subtract || op == Op::HalfSubtract; }
    [[nodiscard]] bool scales() const { return op == Op::TimesRe || op == Op::TimesIm; }
    [[nodiscard]] bool rotates() const { return op == Op::ProductRe || op == Op::ProductIm; }
    friend auto operator<=>(const Node&, const Node&) = default;
  };

  /// Of the fraction: 15 or 31.
  int bits = 0;
  Size inputs = 0;
  Size factors = 0;
  /// Each after its operands.
  std::vector<Node> nodes;
  std::vector<int> outputs;
  /// Whether it does much the same to the two parts of each complex value.
  bool on_values = false;
};

/// A body with k times as many inputs as the DAG runs it k times, on one group of them after the
/// other. `factors` has those of each run in turn.
struct FixedCodelet {
  std::shared_ptr<const FixedDag> dag;
  std::vector<Scale> factors;
};

/// The outputs for these values of the loop variables. Throws std::logic_error if a result that
/// does not saturate is beyond the range.
std::vector<Size> evaluate(const FixedCodelet& codelet, std::span<const Size> variables,
                           const std::vector<Size>& x);

}  // namespace volute
