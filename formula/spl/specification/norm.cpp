#include "formula/spl/specification/norm.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>

#include "formula/error.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

/// Up to this size, weights are listed: a vector of constants costs less than a loop cut at its
/// ends.
constexpr Size largest_listed = 64;

Scalar square_root(const Scalar& x) { return Scalar::function("sqrt", x).value(); }

bool is_transform(const Formula& formula) {
  return formula.is<spl::Dft>() || formula.is<spl::Transform>();
}

void collect_transforms(const Formula& formula, std::vector<Formula>& transforms) {
  if (is_transform(formula)) transforms.push_back(formula);
  for (const Formula& operand : formula.operands()) collect_transforms(operand, transforms);
}

spl::Transform checked_transform(const Formula& formula) {
  const std::optional<spl::Transform> named = as_transform(formula);
  if (!named) return {Family::Dft, {formula.rows()}};
  if (!is_lapped(named->family)) return *named;
  throw BadInput(fmt::format("{} takes no norm", brief(formula)), "scale it as in 1/8 * A");
}

Scalar factor_of(const spl::Transform& transform, Norm norm) {
  // The whole period may be past the largest integer.
  Scalar period(period_of(transform.family, transform.extents.front()));
  for (std::size_t i = 1; i < transform.extents.size(); ++i)
    period = period * Scalar(period_of(transform.family, transform.extents[i]));
  if (norm == Norm::Ortho) return Scalar(1) / square_root(period);
  const bool backward = transform.family == Family::Idft || transform.family == Family::Irdft ||
                        transform.family == Family::Hc2r;
  return backward == (norm == Norm::Backward) ? Scalar(1) / period : Scalar(1);
}

/// `factor` times the identity, with some ends also times `weight`.
Formula diagonal_of(Size n, const Scalar& factor, const Scalar& weight, Ends ends) {
  const auto [first, last] = ends;
  const Scalar one(1);
  if (!first && !last) return factor.as_integer() == 1 ? identity(n) : scaled(factor, identity(n));
  if (n > largest_listed)
    return scaled(factor, weighted_ends(n, first ? weight : one, last ? weight : one));
  std::vector<Scalar> entries(n, factor);
  if (first) entries.front() = factor * weight;
  if (last) entries.back() = factor * weight;
  return diagonal(entries);
}

/// The identity on the reals of a halfcomplex array whose bins are their own mirror images, and
/// `weight` on the others.
Formula weighted_halves(Size n, const Scalar& weight) {
  if (n <= 2) return identity(n);
  const Formula half = embedded(1, scaled(weight, identity((n - 1) / 2)));
  return n % 2 == 0 ? direct_sum(half, half) : embedded(1, scaled(weight, identity(n - 1)));
}

/// The transforms whose weights differ from axis to axis, one for each axis.
std::vector<Formula> weighted_axes(const spl::Transform& named, Norm norm) {
  std::vector<Formula> axes;
  const bool weighted = is_trigonometric(named.family) || is_halfcomplex(named.family);
  if (norm != Norm::Ortho || !weighted || named.extents.size() == 1) return axes;
  for (const Size n : named.extents) axes.push_back(transform(named.family, n));
  return axes;
}

}  // namespace

std::string_view name_of(Norm norm) {
  return std::array{"none", "backward", "ortho", "forward"}.at(static_cast<std::size_t>(norm));
}

Weights weights_of(const Formula& formula, Norm norm) {
  if (norm == Norm::None) return {identity(formula.rows()), identity(formula.cols())};
  const spl::Transform named = checked_transform(formula);
  std::vector<Formula> after, before;
  for (const Formula& axis : weighted_axes(named, norm)) {
    const Weights weights = weights_of(axis, norm);
    after.push_back(weights.after);
    before.push_back(weights.before);
  }
  if (!after.empty()) return {tensor(after), tensor(before)};

  const auto is = [&](Family family) { return norm == Norm::Ortho && named.family == family; };
  const Scalar root_two = square_root(Scalar(2));
  const Size n = formula.rows();
  if (is(Family::R2hc))
    return {scaled(factor_of(named, norm), weighted_halves(n, root_two)), identity(n)};
  if (is(Family::Hc2r))
    return {scaled(factor_of(named, norm), identity(n)), weighted_halves(n, Scalar(1) / root_two)};
  const Ends outputs = norm == Norm::Ortho ? outputs_on_symmetry(named.family) : Ends{},
             inputs = norm == Norm::Ortho ? inputs_on_symmetry(named.family) : Ends{};
  return {diagonal_of(formula.rows(), factor_of(named, norm), Scalar(1) / root_two, outputs),
          diagonal_of(formula.cols(), Scalar(1), root_two, inputs)};
}

Formula transform_to_normalise(const Formula& formula) {
  std::vector<Formula> transforms;
  collect_transforms(formula, transforms);
  if (transforms.size() == 1) return transforms.front();
  throw BadInput(
      fmt::format("{} takes no norm: it holds {} transforms", brief(formula), transforms.size()),
      "--norm is for a formula with exactly one; scale any other as in 1/8 * A");
}

Formula normalised(const Formula& formula, Norm norm) {
  if (norm == Norm::None) return formula;
  if (!is_transform(formula)) {
    const Formula inner = normalised(transform_to_normalise(formula), norm);
    const std::function<Formula(const Formula&)> replaced = [&](const Formula& f) {
      std::vector<Formula> operands = f.operands();
      for (Formula& operand : operands) operand = replaced(operand);
      return is_transform(f) ? inner : with_operands(f, operands);
    };
    return replaced(formula);
  }
  std::vector<Formula> axes = weighted_axes(checked_transform(formula), norm);
  for (Formula& axis : axes) axis = axis.rows() == 1 ? identity(1) : normalised(axis, norm);
  if (!axes.empty()) return tensor(axes);

  const auto [after, before] = weights_of(formula, norm);
  const Formula weighted = before.is<spl::Identity>() ? formula : formula * before;
  return after.is<spl::Identity>() ? weighted : after * weighted;
}

}  // namespace volute
