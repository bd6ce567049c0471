// Identities that hold for any formula, whatever its implementation, and the engine that applies
// those that simplify. These remove work that rules and users leave at the edges of their
// parameters. The others lead to another form of an algorithm, so only a user applies them.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

/// One way in which an identity rewrites the root of a formula.
struct IdentityApplication {
  /// What tells it from the identity's other applications, such as the two factors of a size.
  std::vector<Size> parameters;
  Formula result;
};

struct NamedIdentity {
  std::string_view name;
  std::string_view identity;
  /// Defines the identity's symbols, as the field of a Rule does.
  std::string_view where = {};
  /// None if the identity does not apply.
  std::vector<IdentityApplication> (*applications)(const Formula&) = nullptr;
};

/// The applications of an identity without parameters, from a function that may decline.
template <std::optional<Formula> (*rewrite)(const Formula&)>
std::vector<IdentityApplication> without_parameters(const Formula& formula) {
  const std::optional<Formula> result = rewrite(formula);
  if (!result) return {};
  return {{{}, *result}};
}

/// The laws of the Kronecker product.
std::span<const NamedIdentity> tensor_identities();
/// The factorisations of stride permutations.
std::span<const NamedIdentity> stride_identities();
/// Those that `simplify` applies.
std::span<const NamedIdentity> simplifying_identities();
/// All three groups, in that order.
std::span<const NamedIdentity> all_identities();

/// Gets each rewrite, with the term before and after.
using RewriteObserver = std::function<void(const NamedIdentity&, const Formula&, const Formula&)>;

/// Applies the simplifying identities from the leaves up, until none applies. Codelets are left to
/// their own simplifier.
Formula simplify(const Formula& formula, const RewriteObserver& observer = {});

}  // namespace volute
