// A formula as a flat chain of factors I(left) ⊗ A ⊗ I(right). Tensor products are distributed over
// matrix products, so that each permutation and diagonal stands next to the codelet that absorbs
// it.
#pragma once

#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

struct Factor;
/// In the order of application.
using Chain = std::vector<Factor>;

struct Factor {
  enum class Kind {
    IndexMap,  ///< a permutation, a diagonal, a sum of two, a Map or the like, which can merge into
               ///< a codelet
    Codelet,   ///< straight-line code
    Sum,       ///< a direct sum of chains
    Power,     ///< one chain, applied many times
  };

  Kind kind;
  Formula formula;
  Size left;
  Size right;
  /// The kind of data that it is applied to.
  Domain domain;
  Schedule schedule;
  /// The summands of a direct sum, or the base of a power, each with I(right) pushed into it. A
  /// direct sum of index maps is an index map.
  std::vector<Chain> parts{};
  /// A codelet, for people.
  std::string name{};

  [[nodiscard]] Domain output_domain() const { return formula.output_for(domain); }
  /// The reals in one of the `left` blocks, for the formula or for one of its summands.
  [[nodiscard]] Size block_in(const Formula& f) const {
    return f.cols() * right * parts_of(domain);
  }
  [[nodiscard]] Size block_out(const Formula& f) const {
    return f.rows() * right * parts_of(output_domain());
  }
};

/// Whether the formula is Ones(1, 2), the one index map whose output has two sources.
bool is_sum_of_two(const Formula& formula);

/// The chain for a formula in which no transform is left. It is empty for an identity.
Chain factors_of(const Formula& formula, Domain domain);

}  // namespace volute
