// Products whose factors are better broken down together than one by one.
#include <algorithm>
#include <optional>
#include <span>

#include "formula/spl/analysis/algebra.hpp"
#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/transforms.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

using Factors = std::span<const Formula>;

Factors factors_in(const Formula& f) {
  return f.is<spl::Product>() ? Factors(f.operands()) : Factors();
}
Formula product_of(Factors factors) { return product({factors.begin(), factors.end()}); }
bool collapses(const Formula& f) { return collapsed(f).has_value(); }

bool is_scaling(const Formula& f) {
  if (f.operands().empty()) return is_diagonal(f) || f.is<spl::Identity>();
  return !f.is<spl::Interleaved>() && !f.is<spl::Tagged>() && !f.is<spl::Adjoint>() &&
         !f.is<spl::Stack>() && std::ranges::all_of(f.operands(), is_scaling);
}

/// The diagonal W for which a transform is Adjoint(its inverse) · W, if there is one.
std::optional<Formula> adjoint_weights(const Formula& transform) {
  const auto* node = transform.as<spl::Transform>();
  if (node == nullptr) return identity(transform.cols());
  const Scalar one(1), half = one / Scalar(2);
  std::vector<Formula> axes;
  for (const Size n : node->extents) {
    if (has_odd_type(node->family)) return std::nullopt;
    switch (node->family) {
      case Family::Rdft:
      case Family::R2hc:
      case Family::Hc2r:
      case Family::Dct1:
      case Family::Dct2:
      case Family::Dst2: return std::nullopt;
      case Family::Irdft:
        axes.push_back(scaled(Scalar(2), weighted_ends(bins_of(n), half, n % 2 == 0 ? half : one)));
        break;
      case Family::Dct3: axes.push_back(weighted_ends(n, half, one)); break;
      case Family::Dst3: axes.push_back(weighted_ends(n, one, half)); break;
      default: axes.push_back(identity(n));
    }
  }
  return tensor(axes);
}

/// How many of the first factors are a transform's inverse, diagonals and the transform; or 0.
std::size_t filter_length(Factors factors) {
  if (factors.size() < 3) return 0;
  const Framed back(factors[0]);
  if (!back.core.is<spl::Dft>() && !back.core.is<spl::Transform>()) return 0;
  const auto last = std::find_if_not(factors.begin() + 1, factors.end(), is_scaling);
  if (last == factors.begin() + 1 || last == factors.end()) return 0;
  const Framed forth(*last);
  const bool fits =
      back.is_like(forth) && are_inverses(back.core, forth.core) && adjoint_weights(back.core);
  return fits ? static_cast<std::size_t>(last - factors.begin()) + 1 : 0;
}

bool is_real_in_several_dimensions(const Formula& transform) {
  const auto* node = transform.as<spl::Transform>();
  return node != nullptr && is_real_dft(node->family) && node->extents.size() > 1;
}

/// The diagonals of a filter, between the scalars of its transforms.
Formula response_of(Factors filter) {
  const Scalar after = Framed(filter.front()).scalar, before = Framed(filter.back()).scalar;
  Formula response = product_of(filter.subspan(1, filter.size() - 2));
  if (before.as_integer() != 1) response = response * scaled(before, identity(response.cols()));
  return after.as_integer() == 1 ? response : scaled(after, response);
}

/// A real filter in several dimensions is a complex one between the transforms of its rows.
Formula by_rows_and_columns(Factors filter) {
  const Framed frame(filter.back());
  const std::vector<Size>& extents = frame.core.as<spl::Transform>()->extents;
  const std::vector<Size> rest(extents.begin() + 1, extents.end());
  const Formula rows = transform(Family::Rdft, rest), each = identity(extents[0]),
                bins = identity(rows.rows());
  return frame.around(tensor(each, transform(Family::Irdft, rest))) *
         frame.around(tensor(dft(extents[0], 1), bins)) * response_of(filter) *
         frame.around(tensor(dft(extents[0]), bins)) * frame.around(tensor(each, rows));
}

/// How many values a Take or a Pad keeps.
Size kept_by(const Formula& resize) { return std::min(resize.rows(), resize.cols()); }

/// The k for which a DFT of km points has at most m values on the far side of its neighbour.
std::vector<Size> pruning_factors(const Formula& transform, const Formula& neighbour) {
  if (!transform.is<spl::Dft>() || !neighbour.is<spl::Resize>() ||
      neighbour.as<spl::Resize>()->first > 0)
    return {};
  std::vector<Size> factors = proper_divisors(transform.rows());
  std::erase_if(factors, [&](Size k) { return k * kept_by(neighbour) > transform.rows(); });
  return factors;
}

enum class Pruned { Input, Output };

/// The children are the smaller pruned DFT, and before it for an output the sum of k values.
std::vector<RuleApplication> pruned_applications(const Formula& f, Pruned side) {
  std::vector<RuleApplication> applications;
  const Factors factors = factors_in(f);
  if (factors.size() != 2) return applications;
  const bool input = side == Pruned::Input;
  const Formula &whole = factors[input ? 0 : 1], &resize = factors[input ? 1 : 0];
  for (const Size k : pruning_factors(whole, resize)) {
    const Size m = whole.rows() / k, p = kept_by(resize);
    Formula inner = dft(m, root_of(whole));
    if (p < m) inner = input ? inner * pad(m, p) : take(p, m) * inner;
    applications.push_back({{k, m}, input ? std::vector{inner} : std::vector{ones(1, k), inner}});
  }
  return applications;
}

/// 2 if the first factors are a DFT next to a Take or a Pad that prunes it; or 0.
std::size_t pruning_length(Factors factors) {
  if (factors.size() < 2) return 0;
  if (!pruning_factors(factors[0], factors[1]).empty()) return 2;
  if (pruning_factors(factors[1], factors[0]).empty()) return 0;
  const bool input_gains_more = factors.size() > 2 &&
                                !pruning_factors(factors[1], factors[2]).empty() &&
                                kept_by(factors[2]) < kept_by(factors[0]);
  return input_gains_more || filter_length(factors.subspan(1)) > 0 ? 0 : 2;
}

/// The factors of a product, with each filter and each pruned DFT as one.
std::vector<Formula> groups_of(const Formula& f) {
  std::vector<Formula> groups;
  for (Factors rest = factors_in(f); !rest.empty();) {
    const std::size_t length =
        std::max({filter_length(rest), pruning_length(rest), std::size_t{1}});
    groups.push_back(product_of(rest.first(length)));
    rest = rest.subspan(length);
  }
  return groups;
}

}  // namespace

extern const Rule collapse{
    .name = "Collapse",
    .identity =
        "IDFT(n) * DFT(n) = n * I(n), and so for other inverses; two diagonals, "
        "permutations or circulants are one",
    .applications =
        [](const Formula& f) {
          const std::optional<Formula> shorter = collapsed(f);
          return shorter ? one_application({*shorter}) : std::vector<RuleApplication>();
        },
    .apply = [](const Formula&,
                const RuleApplication& application) { return application.children[0]; }};

extern const Rule group{
    .name = "Group",
    .identity = "A * B * C = A * (B * C)",
    .where = "A, B and C are neighbouring factors; B * C is a filter or a pruned DFT",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      std::vector<Formula> groups = groups_of(f);
      if (groups.size() <= 1 || groups.size() == f.operands().size()) return {};
      std::erase_if(groups, is_move);
      return one_application(groups);
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          std::vector<Formula> groups = groups_of(f);
          auto child = application.children.begin();
          for (Formula& each : groups) {
            if (!is_move(each)) each = *child++;
          }
          return product(groups);
        },
    .is_outdone = collapses};

// The way back is the way there in reverse, so the stages on both sides of D work on the same
// values, and lowering makes one loop of the three. Any reorderings between them cancel.
extern const Rule filter{
    .name = "Filter",
    .identity =
        "IDFT(n) * D * DFT(n) = Adjoint(DFT(n)) * D * DFT(n), and so with weights for other "
        "inverses",
    .where = "D is a product of diagonals",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      const Factors factors = factors_in(f);
      if (factors.empty() || filter_length(factors) != factors.size()) return {};
      const Formula forth = Framed(factors.back()).core;
      return one_application(
          {is_real_in_several_dimensions(forth) ? by_rows_and_columns(factors) : forth});
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Factors factors = factors_in(f);
          const Framed back(factors.front());
          const Formula& forth = application.children[0];
          if (is_real_in_several_dimensions(back.core)) return forth;
          const bool expanded = !forth.is<spl::Dft>() && !forth.is<spl::Transform>();
          return back.around((expanded ? adjoint(forth) : deferred_adjoint(forth)) *
                             adjoint_weights(back.core).value()) *
                 response_of(factors) * back.around(forth);
        },
    .is_outdone = collapses};

// Of the k terms of each first butterfly, all but one are zero.
extern const Rule pruned_input{
    .name = "PrunedInput",
    .identity =
        "DFT(km) * Pad(km, p) = "
        "(DFT(m) * Pad(m, p) (x) I(k)) * T(pk, k, -1, km) * (I(p) (x) Ones(k, 1))",
    .for_loops_only = true,
    .applications = [](const Formula& f) { return pruned_applications(f, Pruned::Input); },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size k = application.parameters[0], p = f.cols();
          return tensor(application.children[0], identity(k)) *
                 twiddles(p * k, k, root_of(f.operands()[0]), f.rows()) *
                 tensor(identity(p), ones(k, 1));
        }};

// The transpose of that: each last butterfly is left with its first output, the sum.
extern const Rule pruned_output{
    .name = "PrunedOutput",
    .identity =
        "Take(p, km) * DFT(km) = "
        "(I(p) (x) Ones(1, k)) * T(pk, k, -1, km) * (Take(p, m) * DFT(m) (x) I(k))",
    .for_loops_only = true,
    .applications = [](const Formula& f) { return pruned_applications(f, Pruned::Output); },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size k = application.parameters[0], p = f.rows();
          return tensor(identity(p), application.children[0]) *
                 twiddles(p * k, k, root_of(f.operands()[1]), f.cols()) *
                 tensor(application.children[1], identity(k));
        }};

}  // namespace volute::rules
