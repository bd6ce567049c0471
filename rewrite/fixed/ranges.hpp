// The body of a loop nest as exact sums and products, each with its bound and its least exponent.
#pragma once

#include <vector>

#include "rewrite/fixed/bounds.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

struct RangedDag {
  /// None halves or saturates yet, and a factor may have any size.
  struct Node : FixedDag::Node {
    double bound = 0;
    int exponent = 0;
  };

  // NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
  struct Factor {
    Scale scale;
    /// Of its modulus, over all iterations.
    double largest;
    double mean_square;
  };

  std::vector<Node> nodes;
  std::vector<Factor> factors;
  std::vector<int> outputs;
  std::vector<ValueRange> output_ranges;

  /// The k for which a node is its operand times 2^k, and so costs nothing.
  [[nodiscard]] std::optional<int> shift_of(const Node& node) const;
  /// The higher exponent of a node's operands.
  [[nodiscard]] int highest_operand(const Node& node) const;
};

/// A gathered real. One with the bound 0 is zero.
struct RangedInput {
  ValueRange range;
  int exponent = 0;
};

/// `inputs` counts the reals of the whole transform. With a shift below the safe one, exponents are
/// lowered by as much, but not below the shift.
RangedDag ranged_dag_of(const LoopNest& nest, const std::vector<RangedInput>& gathered, Size inputs,
                        const Shift& shift);

}  // namespace volute
