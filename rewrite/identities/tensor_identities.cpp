// The laws of the Kronecker product, with which one form of an algorithm turns into another.

#include <algorithm>
#include <array>

#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/constructors.hpp"
#include "rewrite/identities/identities.hpp"

namespace volute {
namespace {

std::optional<Formula> split_tensor(const Formula& f) {
  const auto* node = f.as<spl::Tensor>();
  const std::vector<Axis> axes = node != nullptr ? axes_of(*node) : std::vector<Axis>();
  if (axes.size() < 2) return std::nullopt;
  std::vector<Formula> factors;
  for (const auto& [left, operand, right] : axes)
    factors.insert(factors.begin(), tensor({identity(left), operand, identity(right)}));
  return simplify(product(factors));
}

std::optional<Formula> distribute_tensor(const Formula& f) {
  const auto* node = f.as<spl::Tensor>();
  const std::vector<Axis> axes = node != nullptr ? axes_of(*node) : std::vector<Axis>();
  if (axes.size() != 1 || !axes[0].operand.is<spl::Product>()) return std::nullopt;
  std::vector<Formula> factors;
  for (const Formula& factor : axes[0].operand.operands())
    factors.push_back(tensor({identity(axes[0].left), factor, identity(axes[0].right)}));
  return simplify(product(factors));
}

/// `f` with `replacement` in place of the operand at `first` and the next one.
Formula with_pair_replaced(const Formula& f, std::size_t first, const Formula& replacement) {
  std::vector<Formula> operands = f.operands();
  operands[first + 1] = replacement;
  operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(first));
  return with_operands(f, operands);
}

Formula commuted(const Formula& a, const Formula& b) {
  return stride(a.rows() * b.rows(), a.rows()) * tensor(b, a) *
         stride(a.cols() * b.cols(), b.cols());
}

/// A tensor product as front ⊗ back.
struct TensorCut {
  Formula front;
  Formula back;
};

/// One for each place between two operands, from the left. None for any other formula.
std::vector<TensorCut> tensor_cuts(const Formula& f) {
  std::vector<TensorCut> cuts;
  if (!f.is<spl::Tensor>()) return cuts;
  const std::vector<Formula>& operands = f.operands();
  for (auto cut = operands.begin() + 1; cut != operands.end(); ++cut)
    cuts.push_back(
        {tensor(std::vector(operands.begin(), cut)), tensor(std::vector(cut, operands.end()))});
  return cuts;
}

std::vector<IdentityApplication> commute_tensor(const Formula& f) {
  if (!f.is<spl::Tensor>()) return {};
  const std::vector<Formula>& operands = f.operands();
  const Formula rest = tensor(std::vector(operands.begin() + 1, operands.end()));
  std::vector<IdentityApplication> all{{{}, commuted(operands.front(), rest)}};
  for (std::size_t i = 1; operands.size() > 2 && i < operands.size(); ++i)
    all.push_back({{static_cast<Size>(i)},
                   with_pair_replaced(f, i - 1, commuted(operands[i - 1], operands[i]))});
  return all;
}

std::vector<IdentityApplication> split_identity(const Formula& f) {
  std::vector<IdentityApplication> all;
  if (!f.is<spl::Identity>()) return all;
  for (const Size k : proper_divisors(f.rows())) {
    const Size m = f.rows() / k;
    all.push_back({{k, m}, tensor(identity(k), identity(m))});
  }
  return all;
}

/// The sizes have to meet. A map that is linear over the reals only commutes with no complex
/// matrix, so the other half of both products has to be a real one.
bool can_join(const TensorCut& left, const TensorCut& right) {
  const auto linearity = [](const Formula& a, const Formula& b) {
    return std::max(a.linearity(), b.linearity());
  };
  const Linearity front = linearity(left.front, right.front),
                  back = linearity(left.back, right.back);
  return left.front.cols() == right.front.rows() &&
         (std::max(front, back) != Linearity::OverReals ||
          std::min(front, back) == Linearity::RealMatrix);
}

std::vector<IdentityApplication> join_tensors(const Formula& f) {
  std::vector<IdentityApplication> all;
  for (std::size_t i = 1; f.is<spl::Product>() && i < f.operands().size(); ++i) {
    const std::vector<TensorCut> right_cuts = tensor_cuts(f.operands()[i]);
    for (const TensorCut& left : tensor_cuts(f.operands()[i - 1])) {
      const std::vector<Size> parameters{static_cast<Size>(i), left.front.cols()};
      const auto right = std::ranges::find_if(
          right_cuts, [&](const TensorCut& cut) { return can_join(left, cut); });
      // Operands of one column give several cuts at the same size.
      if (right == right_cuts.end() || (!all.empty() && all.back().parameters == parameters))
        continue;
      const Formula joined = tensor(left.front * right->front, left.back * right->back);
      all.push_back({parameters, with_pair_replaced(f, i - 1, simplify(joined))});
    }
  }
  return all;
}

}  // namespace

std::span<const NamedIdentity> tensor_identities() {
  static constexpr std::array table{
      NamedIdentity{.name = "SplitTensor",
                    .identity = "A (x) B = (A (x) I) * (I (x) B), in either order",
                    .where = "A and B are any formulas",
                    .applications = without_parameters<split_tensor>},
      NamedIdentity{.name = "DistributeTensor",
                    .identity = "I (x) (A * B) (x) I = (I (x) A (x) I) * (I (x) B (x) I)",
                    .where = "A and B are any formulas",
                    .applications = without_parameters<distribute_tensor>},
      NamedIdentity{.name = "JoinTensors",
                    .identity = "(A (x) B) * (C (x) D) = (A * C) (x) (B * D)",
                    .where = "A, B, C and D are the halves of factors i and i + 1 of a product, "
                             "counted from 1; (i,k) are the parameters, with k the columns of A",
                    .applications = join_tensors},
      NamedIdentity{.name = "CommuteTensor",
                    .identity = "A (x) B = L(km, k) * (B (x) A) * L(km, m)",
                    .where = "A and B are the first operand and the rest, of k and m points; "
                             "(i) as a parameter takes operands i and i + 1 of three or more, "
                             "counted from 1",
                    .applications = commute_tensor},
      NamedIdentity{.name = "SplitIdentity",
                    .identity = "I(km) = I(k) (x) I(m)",
                    .applications = split_identity},
  };
  return table;
}

}  // namespace volute
