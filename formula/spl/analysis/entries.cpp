#include "formula/spl/analysis/entries.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "formula/error.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/analysis/unrolled.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/spl/transforms.hpp"

namespace volute {
namespace {

using Sources = std::vector<std::optional<Size>>;

template <class Source>
Sources tabulate(Size rows, Source source, bool inverse = false) {
  Sources sources(rows);
  for (Size i = 0; i < rows; ++i) {
    const std::optional<Size> j = source(i);
    if (inverse) {
      sources[j.value()] = i;
    } else {
      sources[i] = j;
    }
  }
  return sources;
}

template <class Compute>
const std::vector<Complex>& cached(spl::EntryCache& cache, Compute compute) {
  std::call_once(cache.filled, [&] { cache.entries = compute(); });
  return cache.entries;
}

}  // namespace

bool is_gather(const Formula& leaf) {
  return leaf.is<spl::Identity>() || leaf.is<spl::Reversal>() || leaf.is<spl::Stride>() ||
         leaf.is<spl::Rotation>() || leaf.is<spl::Permutation>() || leaf.is<spl::Residues>() ||
         leaf.is<spl::Powers>() || leaf.is<spl::Resize>() ||
         (leaf.is<spl::Ones>() && leaf.cols() == 1);
}

std::vector<std::optional<Size>> gather_sources(const Formula& leaf) {
  ensure(is_gather(leaf), "only a gather has sources");
  const Size n = leaf.rows();
  return leaf.match(
      [&](const spl::Reversal&) { return tabulate(n, [&](Size i) { return n - 1 - i; }); },
      [&](const spl::Stride& node) {
        const Size m = n / node.stride;
        return tabulate(n, [&](Size i) { return i % m * node.stride + i / m; });
      },
      [&](const spl::Rotation& node) {
        return tabulate(n, [&](Size i) { return modulo(i - node.shift, n); });
      },
      [&](const spl::Permutation& node) {
        return Sources(node.sources.begin(), node.sources.end());
      },
      [&](const spl::Residues& node) {
        const auto source = [&](Size i) {
          return (i / node.m * node.outer + i % node.m * node.inner) % n;
        };
        return tabulate(n, source, node.transposed);
      },
      [&](const spl::Powers& node) {
        const auto source = [&](Size i) { return i < n - 1 ? power_mod(node.generator, i, n) : 0; };
        return tabulate(n, source, node.transposed);
      },
      [&](const spl::Ones&) { return Sources(n, Size{0}); },
      [&](const spl::Resize& node) {
        return tabulate(n, [&](Size i) {
          const Size j = i + (n < leaf.cols() ? node.first : -node.first);
          return j >= 0 && j < leaf.cols() ? std::optional(j) : std::nullopt;
        });
      },
      [&](const auto&) { return tabulate(n, [](Size i) { return i; }); });
}

FoldSource fold_source(const spl::Fold& fold, Size bin) {
  const Size h = bins_of(fold.m), q = bin / fold.m, j = bin % fold.m;
  if (j < h) return {q * h + j, false};
  return {(fold.k - 1 - q) * h + fold.m - j, true};
}

bool is_move(const Formula& leaf) {
  return is_gather(leaf) || is_diagonal(leaf) || leaf.is<spl::Pack>() || leaf.is<spl::Unpack>() ||
         leaf.is<spl::Conjugate>() || leaf.is<spl::RealPart>() || leaf.is<spl::Fold>() ||
         leaf.is<spl::Map>();
}

bool is_diagonal(const Formula& leaf) {
  return leaf.is<spl::Twiddle>() || leaf.is<spl::Phase>() || leaf.is<spl::Diagonal>() ||
         leaf.is<spl::RunTimeDiagonal>() || leaf.is<spl::RowSums>();
}

Complex diagonal_entry(const Formula& leaf, Size index) {
  if (const auto* node = leaf.as<spl::Twiddle>()) {
    return root_of_unity(node->order, (index / node->m) * (index % node->m) * node->root);
  }
  if (const auto* node = leaf.as<spl::Phase>()) {
    const Size slope = node->linear + multiply_mod(node->quadratic, index, node->order);
    return root_of_unity(node->order, node->constant + multiply_mod(slope, index, node->order));
  }
  if (const auto* node = leaf.as<spl::RunTimeDiagonal>()) {
    const auto compute = [&] { return evaluate(node->through.value(), stand_ins(node->entries)); };
    const Complex entry =
        node->through ? cached(*node->cache, compute)[index] : stand_in_value(node->entries, index);
    return node->conjugated ? conj(entry) : entry;
  }
  if (const auto* node = leaf.as<spl::RowSums>()) {
    return cached(*node->cache, [&] {
      return evaluate(node->matrix, std::vector<Complex>(node->matrix.cols(), 1));
    })[index];
  }
  ensure(leaf.is<spl::Diagonal>(), "only a diagonal has diagonal entries");
  return leaf.as<spl::Diagonal>()->entries[index].value();
}

std::vector<Axis> axes_of(const spl::Tensor& tensor) {
  // Only operands that shrink the data, or that grow it, have to be ranked by their costs.
  const auto several = [&](auto compare) {
    return std::ranges::count_if(tensor.operands,
                                 [&](const Formula& f) { return compare(f.rows(), f.cols()); }) > 1;
  };
  std::vector<double> costs(tensor.operands.size(), 1);
  if (several(std::less<>()) || several(std::greater<>()))
    std::ranges::transform(tensor.operands, costs.begin(), unrolled_size);
  return axes_of(tensor, costs);
}

// A before B costs cost(A)·cols(B) + cost(B)·rows(A). Comparing that with the other order leaves
// (rows - cols) / cost on each side.
std::vector<Axis> axes_of(const spl::Tensor& tensor, const std::vector<double>& costs) {
  const std::vector<Formula>& operands = tensor.operands;
  std::vector<Size> order;
  std::vector<Size> extents;
  for (Size i = 0; i < count_of(operands); ++i) {
    extents.push_back(operands[i].cols());
    if (!operands[i].is<spl::Identity>()) order.insert(order.begin(), i);
  }
  const auto growth = [&](Size i) {
    return static_cast<double>(operands[i].rows() - operands[i].cols()) /
           (is_move(operands[i]) ? 1 : costs[i]);
  };
  std::ranges::stable_sort(order, [&](Size a, Size b) { return growth(a) < growth(b); });

  const auto volume = [](auto first, auto last) {
    return std::accumulate(first, last, Size{1}, std::multiplies<>());
  };
  std::vector<Axis> axes;
  for (const Size i : order) {
    axes.push_back({volume(extents.begin(), extents.begin() + i), operands[i],
                    volume(extents.begin() + i + 1, extents.end())});
    extents[i] = operands[i].rows();
  }
  return axes;
}

}  // namespace volute
