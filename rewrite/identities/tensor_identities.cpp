// The laws of the Kronecker product, with which one form of an algorithm turns into another.

#include <array>

#include "formula/spl/constructors.hpp"
#include "formula/spl/entries.hpp"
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

std::optional<Formula> commute_tensor(const Formula& f) {
  if (!f.is<spl::Tensor>()) return std::nullopt;
  const Formula a = f.operands().front(),
                b = tensor(std::vector(f.operands().begin() + 1, f.operands().end()));
  return stride(f.rows(), a.rows()) * tensor(b, a) * stride(f.cols(), b.cols());
}

}  // namespace

std::span<const NamedIdentity> tensor_identities() {
  static constexpr std::array table{
      NamedIdentity{"SplitTensor", "A (x) B = (A (x) I) * (I (x) B), in either order",
                    split_tensor},
      NamedIdentity{"DistributeTensor", "I (x) (A * B) (x) I = (I (x) A (x) I) * (I (x) B (x) I)",
                    distribute_tensor},
      NamedIdentity{"CommuteTensor",
                    "A (x) B = L(km, k) * (B (x) A) * L(km, m), for A of k points and B of m",
                    commute_tensor},
  };
  return table;
}

}  // namespace volute
