// Rough costs of the parts of a ruletree, which take microseconds and need no code. They only have
// to be good enough to draw up a shortlist for the cost model.
#pragma once

#include <compare>

#include "search/problem.hpp"
#include "search/space/outline.hpp"

namespace volute {

/// What a part of a formula can know of the loops around it, as in I(left) ⊗ A ⊗ I(right). Extents
/// that fill vectors equally well are one value here, so that subproblems recur.
struct Context {
  /// Only the outermost loop counts, because digit reversal separates it from the others.
  Size left = 1;
  Size right = 1;
  /// The kind of data that the part takes.
  Domain domain = Domain::Complex;
  bool unrolled = false;

  friend auto operator<=>(const Context&, const Context&) = default;
};

/// What decides the instructions that a codelet's arithmetic takes.
struct CodeletStyle {
  /// Whether multiplications fuse into additions, and whether it works on whole complex values.
  bool fused;
  bool paired;

  friend auto operator<=>(const CodeletStyle&, const CodeletStyle&) = default;
};

class Estimator {
 public:
  /// With `short_code`, it keeps to codelets of half the size, which are quicker to generate.
  Estimator(const Problem& problem, bool paired, bool short_code = false);

  /// Equal ones give the same estimates, though their problems differ.
  friend bool operator==(const Estimator&, const Estimator&) = default;

  /// For a GPU: the same, but it takes the transform to be too large for one block.
  [[nodiscard]] Estimator in_passes() const {
    Estimator other = *this;
    other.beyond_cache_ = true;
    return other;
  }

  /// That of a transform in the batch.
  [[nodiscard]] Context outermost(const Problem& problem, const Schedule& schedule) const;
  [[nodiscard]] CodeletStyle codelet_style() const {
    return {target_.isa->fma && !counts_operations_, parts_ == 1};
  }

  /// The context of an item, in a formula that has the given one.
  [[nodiscard]] Context inside(const Context& outer, const Outline::Item& item) const;

  /// A context for the same data in which nothing costs more than in any other.
  [[nodiscard]] Context ideal(const Context& like) const { return {1, lanes_, like.domain}; }

  /// Whether straight-line code for the formula may be the best here.
  [[nodiscard]] bool is_worth_unrolling(const Formula& formula, const Context& context) const;

  /// How many times the cost of an item counts.
  [[nodiscard]] double weight(const Outline::Item& item) const {
    return counts_bytes_ ? 1 : item.count;
  }

  // The costs of running once, in cycles or in operations; or the bytes of the code.

  /// The instructions of a real matrix are those for real data.
  [[nodiscard]] double codelet(const Formula& formula, double instructions,
                               const Context& context) const;
  /// What the cost of an item that is one codelet is multiplied by, because its inputs lie a whole
  /// number of pages apart and are more than one set of the cache holds.
  [[nodiscard]] double crowding(const Outline::Item& item, const Context& context) const;
  /// For the items that merge into a codelet.
  [[nodiscard]] double move(const Outline::Item& item, const Context& context) const;

  /// For a breakdown that has more values between its factors than on either side. The output
  /// cannot hold those, so beyond the cache they go to memory and back.
  [[nodiscard]] double overflow(const Formula& formula, const Outline& outline,
                                const Context& context) const;

  /// What the cost of a breakdown is multiplied by: where the code has to be short, because each of
  /// its summands has code of its own, and in fixed point for its noise.
  [[nodiscard]] double surcharge(const Formula& formula, const Outline& outline,
                                 const Context& context) const;

  /// Estimates for a GPU are, because they know nothing of sectors and occupancy.
  [[nodiscard]] bool is_rough() const { return target_.is_gpu(); }
  /// What is estimated to cost so many times the best is not worth a closer look.
  [[nodiscard]] double hopeless() const { return is_rough() ? 2 : 1.4; }

 private:
  /// Whether a child takes only a part of the data, as in a direct sum.
  [[nodiscard]] bool has_summands(const Formula& formula, const Outline& outline,
                                  const Context& context) const;
  /// On a GPU, the passes over global memory: one for each part that fits in a block, if the whole
  /// does not.
  [[nodiscard]] double launches(const Formula& formula, const Outline& outline,
                                const Context& context) const;
  [[nodiscard]] Size representative(Size extent) const;
  /// How many iterations an instruction does on average, in a loop of this extent.
  [[nodiscard]] double occupancy(Size extent) const;

  Objective objective_;
  bool counts_operations_;
  bool counts_bytes_;
  bool wants_vectors_;
  bool beyond_cache_;
  bool has_no_caches_;
  bool short_code_;
  /// Of a codelet, unless its size is a small prime.
  double most_reals_;
  Target target_;
  /// The iterations in a full vector, and the vectors that they take for one complex value each.
  Size lanes_;
  double parts_;
  /// The cycles to bring in and write back one such vector.
  double traffic_;
};

}  // namespace volute
