#include "rewrite/identities/identities.hpp"

#include <array>

#include "formula/spl/constructors.hpp"

namespace volute {
namespace {

bool is_identity(const Formula& f) { return f.is<spl::Identity>(); }

/// L(n, 1) = L(n, n) = T(n, 1) = T(n, n) = Rotate(n, 0) = Take(n, n) = A^0 = I(n), and J(1) = I(1).
std::optional<Formula> recognise_identity(const Formula& f) {
  const Size n = f.rows();
  const bool trivial = f.match(
      [&](const spl::Stride& node) { return node.stride == 1 || node.stride == n; },
      [&](const spl::Twiddle& node) { return node.m == 1 || node.m == n || node.root == 0; },
      [&](const spl::Rotation& node) { return node.shift == 0; },
      [&](const spl::Resize&) { return n == f.cols(); },
      [&](const spl::Reversal&) { return n == 1; },
      [&](const spl::Power& node) { return node.exponent == 0; },
      [](const auto&) { return false; });
  if (!trivial) return std::nullopt;
  return identity(n);
}

/// Joins neighbouring operands wherever `join` gives one formula for two.
template <class Join>
std::optional<Formula> join_neighbours(const Formula& f, Join join) {
  std::vector<Formula> operands;
  for (const Formula& operand : f.operands()) {
    if (std::optional<Formula> joined =
            operands.empty() ? std::nullopt : join(operands.back(), operand)) {
      operands.back() = *joined;
    } else {
      operands.push_back(operand);
    }
  }
  if (operands.size() == f.operands().size()) return std::nullopt;
  return with_operands(f, operands);
}

/// I(k) ⊗ I(m) = I(km) and I(k) ⊕ I(m) = I(k + m).
std::optional<Formula> merge_identities(const Formula& f) {
  if (!f.is<spl::Tensor>() && !f.is<spl::DirectSum>()) return std::nullopt;
  return join_neighbours(f, [&](const Formula& a, const Formula& b) -> std::optional<Formula> {
    if (!is_identity(a) || !is_identity(b)) return std::nullopt;
    return identity(f.is<spl::Tensor>() ? a.rows() * b.rows() : a.rows() + b.rows());
  });
}

/// I · A = A · I = A, and I(1) ⊗ A = A ⊗ I(1) = A.
std::optional<Formula> drop_neutral_operands(const Formula& f) {
  if (!f.is<spl::Product>() && !f.is<spl::Tensor>()) return std::nullopt;
  const auto neutral = [&](const Formula& x) {
    return is_identity(x) && (f.is<spl::Product>() || x.rows() == 1);
  };
  return join_neighbours(f, [&](const Formula& a, const Formula& b) -> std::optional<Formula> {
    if (!neutral(a) && !neutral(b)) return std::nullopt;
    return neutral(a) ? b : a;
  });
}

/// L(n, k) · L(n, m) = L(n, km), or L(n, km/n) once km has gone round.
std::optional<Formula> merge_strides(const Formula& f) {
  if (!f.is<spl::Product>()) return std::nullopt;
  return join_neighbours(f, [](const Formula& a, const Formula& b) -> std::optional<Formula> {
    if (!a.is<spl::Stride>() || !b.is<spl::Stride>()) return std::nullopt;
    const Size n = a.rows(), both = a.as<spl::Stride>()->stride * b.as<spl::Stride>()->stride;
    if (both % n == 0) return both == n ? identity(n) : stride(n, both / n);
    if (n % both == 0) return stride(n, both);
    return std::nullopt;
  });
}

/// 1 · A = A, for a real 1.
std::optional<Formula> drop_unit_scalar(const Formula& f) {
  const auto* node = f.as<spl::Scaled>();
  if (node == nullptr || node->factor.as_integer() != 1) return std::nullopt;
  return node->operands[0];
}

Formula rewrite_root(const Formula& formula, const RewriteObserver& observer) {
  for (const NamedIdentity& each : simplifying_identities()) {
    const std::vector<IdentityApplication> applications = each.applications(formula);
    if (applications.empty()) continue;
    const Formula& rewritten = applications.front().result;
    if (observer) observer(each, formula, rewritten);
    return rewrite_root(rewritten, observer);
  }
  return formula;
}

}  // namespace

std::span<const NamedIdentity> simplifying_identities() {
  static constexpr std::array table{
      NamedIdentity{.name = "RecogniseIdentity",
                    .identity = "L(n, 1) = L(n, n) = T(n, 1) = T(n, n) = Take(n, n) = A^0 = I(n)",
                    .where = "A is any square matrix",
                    .applications = without_parameters<recognise_identity>},
      NamedIdentity{.name = "MergeIdentities",
                    .identity = "I(k) (x) I(m) = I(km) and I(k) (+) I(m) = I(k + m)",
                    .applications = without_parameters<merge_identities>},
      NamedIdentity{.name = "DropNeutralOperands",
                    .identity = "I * A = A * I = I(1) (x) A = A (x) I(1) = A",
                    .where = "A is any formula",
                    .applications = without_parameters<drop_neutral_operands>},
      NamedIdentity{
          .name = "MergeStrides",
          .identity = "L(n, k) * L(n, m) = L(n, km), or L(n, km/n) once km has gone round",
          .applications = without_parameters<merge_strides>},
      NamedIdentity{.name = "DropUnitScalar",
                    .identity = "1 * A = A",
                    .where = "A is any formula",
                    .applications = without_parameters<drop_unit_scalar>},
  };
  return table;
}

std::span<const NamedIdentity> all_identities() {
  static const std::vector<NamedIdentity> table = [] {
    std::vector<NamedIdentity> all;
    for (const auto group : {tensor_identities(), stride_identities(), simplifying_identities()})
      all.insert(all.end(), group.begin(), group.end());
    return all;
  }();
  return table;
}

Formula simplify(const Formula& formula, const RewriteObserver& observer) {
  const auto* tag = formula.as<spl::Tagged>();
  if (tag != nullptr && tag->schedule.has(Parameter::Unroll)) return formula;
  std::vector<Formula> operands = formula.operands();
  for (Formula& operand : operands) operand = simplify(operand, observer);
  return rewrite_root(with_operands(formula, operands), observer);
}

}  // namespace volute
