// What the leaves of a formula do to single values.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

/// Whether a leaf only moves values: each row has at most one non-zero entry, which is 1.
bool is_gather(const Formula& leaf);
/// For each row of such a leaf, the column of its 1.
std::vector<std::optional<Size>> gather_sources(const Formula& leaf);

struct FoldSource {
  Size column;
  bool conjugated;
};

/// Where a bin comes from, in the fold that is not transposed.
FoldSource fold_source(const spl::Fold& fold, Size bin);

/// Whether a leaf needs no rule and no stage, because it can merge into a codelet: each output
/// depends on one input at most, or on one for each argument of a Map.
bool is_move(const Formula& leaf);

bool is_diagonal(const Formula& leaf);
/// For a run-time diagonal, that of its stand-in.
Complex diagonal_entry(const Formula& leaf, Size index);

struct spl::EntryCache {
  std::once_flag filled;
  std::vector<Complex> entries;
};

/// One operand of a tensor product as a factor I(left) ⊗ operand ⊗ I(right).
struct Axis {
  Size left;
  Formula operand;
  Size right;
};

/// A tensor product as such factors, in the order in which they apply. Identities are left out.
/// The order takes the fewest operations. Operands that shrink the data go first, so it never
/// outgrows both sides.
std::vector<Axis> axes_of(const spl::Tensor& tensor);
/// The same, with the unrolled size of each operand at hand.
std::vector<Axis> axes_of(const spl::Tensor& tensor, const std::vector<double>& costs);

}  // namespace volute
