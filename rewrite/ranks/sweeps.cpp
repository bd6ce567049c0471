#include "rewrite/ranks/sweeps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

constexpr const char* what_ranks_take =
    "--target mpi takes transforms in two or three dimensions, such as DFT([64, 64, 64]) or "
    "DCT2(64) (x) DFT(64), with numbers and run-time diagonals between them";

bool has_backward_transform(const Formula& formula) {
  using enum Family;
  if (formula.is<spl::Adjoint>()) return !has_backward_transform(formula.operands().front());
  const std::optional<spl::Transform> named = as_transform(formula);
  if (!named) return std::ranges::any_of(formula.operands(), has_backward_transform);
  const auto backward = {Idft, Irdft, Hc2r, Dct3, Dst3, Dct7, Dst7};
  return std::ranges::count(backward, named->family) > 0;
}

/// The operands of a tensor product, where a transform has one for each of its dimensions.
std::vector<Formula> axes_of(const Formula& formula) {
  std::vector<Formula> axes;
  if (formula.is<spl::Tensor>()) {
    for (const Formula& operand : formula.operands())
      std::ranges::move(axes_of(operand), std::back_inserter(axes));
  } else if (formula.is<spl::Adjoint>()) {
    for (const Formula& axis : axes_of(formula.operands().front())) axes.push_back(adjoint(axis));
  } else if (const auto* named = formula.as<spl::Transform>()) {
    const Family leading = leading_family(named->family);
    for (const Size& n : named->extents)
      axes.push_back(transform(&n == &named->extents.back() ? named->family : leading, n));
  } else {
    axes.push_back(formula);
  }
  return axes;
}

Sweep sweep_of(const Formula& formula) {
  Sweep sweep{axes_of(formula)};
  if (sweep.axes.size() == 1 && !formula.operands().empty())
    throw cannot_distribute(formula, "it is not a tensor product of its dimensions",
                            what_ranks_take);
  if (const Size count = count_of(sweep.axes); count != 2 && count != 3)
    throw cannot_distribute(
        formula, count == 1 ? "it has one dimension" : fmt::format("it has {} dimensions", count),
        what_ranks_take);
  for (const Formula& axis : sweep.axes) {
    if (!axis.shape().constant)
      throw cannot_distribute(formula, "it has a run-time diagonal for a single dimension",
                              "declare one for the whole array, as in Diag(real w[64, 64])");
    if (&axis != &sweep.axes.back() &&
        (axis.rows() != axis.cols() || axis.linearity() == Linearity::OverReals))
      throw cannot_distribute(
          formula, fmt::format("{} changes the length or the kind of its data", brief(axis)),
          "only the last dimension may do that, as in RDFT([64, 64])");
  }
  return sweep;
}

void append_factors(const Formula& formula, std::vector<ArrayFactor>& factors) {
  const std::vector<Formula>& operands = formula.operands();
  if (formula.is<spl::Product>()) {
    for (auto next = operands.rbegin(); next != operands.rend(); ++next)
      append_factors(*next, factors);
  } else if (const auto* multiple = formula.as<spl::Scaled>()) {
    append_factors(operands.front(), factors);
    factors.emplace_back(multiple->factor);
  } else if (const auto* diagonal = formula.as<spl::RunTimeDiagonal>()) {
    if (diagonal->through)
      throw cannot_distribute(formula, "its entries are computed from the whole of an array",
                              "compute them with a function of their own, and pass the result");
    factors.emplace_back(formula);
  } else if (!formula.is<spl::Identity>()) {
    factors.emplace_back(sweep_of(formula));
  }
}

std::vector<Size> sides_of(const Sweep& sweep, Size (Formula::*side)() const) {
  std::vector<Size> extents;
  extents.reserve(sweep.axes.size());
  for (const Formula& axis : sweep.axes) extents.push_back((axis.*side)());
  return extents;
}

}  // namespace

bool Sweep::is_backward() const {
  const Shape& last = axes.back().shape();
  if (last.input != last.output) return last.output == Domain::Real;
  return std::ranges::any_of(axes, has_backward_transform);
}

BadInput cannot_distribute(const Formula& part, const std::string& reason,
                           const std::string& hint) {
  return {fmt::format("cannot distribute {}: {}", brief(part), reason), hint};
}

std::vector<ArrayFactor> array_factors_of(const Formula& formula) {
  if (formula.shape().has_map)
    throw cannot_distribute(formula, "it has a Map",
                            "apply the Map to each rank's part, in a function of its own");
  std::vector<ArrayFactor> factors;
  append_factors(formula, factors);
  std::vector<Size> given;
  for (const ArrayFactor& factor : factors) {
    const auto* sweep = std::get_if<Sweep>(&factor);
    if (sweep == nullptr) continue;
    if (const std::vector<Size> taken = sides_of(*sweep, &Formula::cols);
        !given.empty() && taken != given)
      throw cannot_distribute(formula,
                              fmt::format("one factor gives an array of {}, and the next takes {}",
                                          fmt::join(given, " by "), fmt::join(taken, " by ")),
                              "give all factors the same dimensions");
    given = sides_of(*sweep, &Formula::rows);
  }
  if (given.empty()) throw cannot_distribute(formula, "it has no dimensions", what_ranks_take);
  return factors;
}

}  // namespace volute
