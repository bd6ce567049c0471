// Seeded formulas and ruletrees for property tests.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "driver/generate.hpp"
#include "formula/spl/specification/arrays.hpp"
#include "machine/isa.hpp"
#include "rules/ruletree.hpp"

namespace volute::test {

std::vector<Family> all_families();

class Random {
 public:
  /// VOLUTE_TEST_SEED is added to the seed, so that one run can draw other cases than another.
  explicit Random(std::uint64_t seed);

  /// From `low` to `high`, both included.
  Size between(Size low, Size high) {
    return low + static_cast<Size>(engine_() % (high - low + 1));
  }
  bool one_in(Size n) { return between(1, n) == 1; }
  template <class Item>
  Item among(const std::vector<Item>& items) {
    return items[between(0, count_of(items) - 1)];
  }

  /// Any formula of moderate size, from all leaves and operators.
  Formula formula();
  /// The same with run-time diagonals among the leaves, or a pipeline around transforms.
  Formula pipeline();
  /// Linear formulas around Maps.
  Formula chain();
  /// Any named transform of about so many points at most, some in several dimensions.
  Formula named(Size points);
  /// Any layout that has a meaning for the formula.
  DataLayout layout(const Formula& formula);
  /// One that may also have a stride for each dimension, in any order and direction, and a batch
  /// of several dimensions.
  DataLayout guru_layout(const Formula& formula);
  /// The same layout with any types, and perhaps several inputs.
  DataLayout with_storage(DataLayout layout, const Formula& formula);
  /// Any way of any rule at each node, with any schedules.
  Ruletree ruletree(const Formula& formula);
  /// One that this processor can run, for one thread.
  Target target();
  /// Any instruction set that has both f32 and f64, with one thread or several.
  Target any_target();
  /// Mostly 1.
  Size threads();
  /// The code for any formula with any layout, storage and norm. Half of them take a random
  /// ruletree, and not the default.
  Generated combination(const Target& target, bool many = false);

 private:
  Formula matrix(Size rows, Size cols, bool complex, int depth);
  Formula leaf(Size rows, Size cols, bool complex);
  Formula square_leaf(Size n, bool complex);
  Formula stack(Size rows, Size cols, bool complex, int depth);
  Formula block(Size rows, Size cols, bool complex);
  Formula from_file(Size rows, Size cols, bool complex);
  Pointwise expression(Size arguments, Domain domain, int depth);
  Formula map(Size n, Size arguments, Domain domain);
  Formula over_reals(int depth);
  Formula random_diagonal(Size n, bool complex);
  Formula filter(Size n);
  Formula pruned(Size n);
  Formula constant_matrix(Size n);
  Formula collapsing(Size n);
  Ruletree subtree(const Formula& formula, bool unrolled);
  std::vector<Scalar> scalars(Size count, bool complex);
  Size divisor_of(Size n);
  Schedule schedule();

  std::mt19937_64 engine_;
  bool draws_run_time_diagonals_ = false;
};

/// Every instruction set of this processor, in both precisions.
std::vector<Target> host_targets();

}  // namespace volute::test
