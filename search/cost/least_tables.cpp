#include "search/cost/least_tables.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "codegen/simd/tables.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/print.hpp"
#include "search/space/outline.hpp"

namespace volute {
namespace {

/// The tables of a smaller formula are not worth counting.
constexpr Size fewest_counted_values = 1 << 16;
constexpr Size index_bytes = 4;

Size longest_side_in(const Formula& formula) {
  Size longest = std::max(formula.rows(), formula.cols());
  for (const Formula& operand : formula.operands())
    longest = std::max(longest, longest_side_in(operand));
  return longest;
}

/// What a leaf takes where all of it is used. Twiddles count nothing, since they can be factored.
Size leaf_table_bytes(const Formula& leaf, Precision precision) {
  if (leaf.is<spl::Powers>()) return index_bytes * (leaf.rows() - 1);
  if (!leaf.is<spl::Phase>() && !leaf.is<spl::RowSums>()) return 0;
  return (leaf.rows() - 1) * parts_of(leaf.shape().output) * bytes_of(precision);
}

/// The code that computes a spectrum is in double precision, and has tables of its own.
Size bytes_to_compute(const Formula& matrix) {
  Size bytes = leaf_table_bytes(matrix, Precision::F64);
  for (const Formula& operand : matrix.operands()) bytes += bytes_to_compute(operand);
  return bytes;
}

class TableBound {
 public:
  explicit TableBound(const Problem& problem) : problem_(problem) {}

  /// Within a product, the other factors may prune any part of the formula.
  Size of(const Formula& formula, bool in_product) {
    if (longest_side_in(formula) < fewest_counted_values ||
        (in_product && formula.is<spl::DirectSum>()))
      return 0;
    const std::pair key(key_of(formula), in_product);
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    Size least = std::numeric_limits<Size>::max();
    for (Breakdown& breakdown : problem_.rules.breakdowns(formula)) {
      // Children may share their tables.
      Size below = 0;
      for (const Formula& child : breakdown.application.children)
        below = std::max(below, of(child, in_product || formula.is<spl::Product>()));
      if (below >= least) continue;
      const bool may_convolve = formula.is<spl::Dft>() || formula.is<spl::Transform>();
      Size own =
          may_convolve ? own_bytes(outline_of(formula, std::move(breakdown)), in_product) : 0;
      // A symmetric convolution takes half of its permutations and of its kernel.
      if (size_in(Family::Dct1, formula) + size_in(Family::Dst1, formula) > 0) own /= 2;
      least = std::min(least, own + below);
      if (least == 0) break;
    }
    return known_[key] = least;
  }

 private:
  /// A convolution's spectrum is needed whole. Of the chirps or permutations on its two sides, one
  /// may be pruned or share the other's table, and a GPU may compute both as it goes.
  [[nodiscard]] Size own_bytes(const Outline& outline, bool in_product) const {
    Size spectra = 0, side = 0;
    for (const Outline::Item& item : outline.items) {
      const Size bytes = leaf_table_bytes(item.formula, problem_.target.precision);
      if (const auto* spectrum = item.formula.as<spl::RowSums>()) {
        spectra += bytes + bytes_to_compute(spectrum->matrix);
      } else if (!in_product && !problem_.target.is_gpu()) {
        side = std::max(side, bytes);
      }
    }
    return spectra > 0 ? spectra + side : 0;
  }

  const Problem& problem_;
  std::map<std::pair<std::string, bool>, Size> known_;
};

}  // namespace

Size least_table_bytes(const Problem& problem) {
  return TableBound(problem).of(problem.formula, false);
}

Size least_table_bytes(const Code& draft) {
  Size bytes = draft.table_bytes();
  if (!draft.computes_tables()) return bytes;
  for (const Formula& diagonal : diagonals_in(draft)) {
    if (is_computed_whole(diagonal)) bytes += bytes_to_compute(diagonal.as<spl::RowSums>()->matrix);
  }
  return bytes;
}

}  // namespace volute
