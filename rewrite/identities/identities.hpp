// Identities that make a formula simpler whatever its implementation, and the engine that applies
// them. They remove work that rules and users leave at the edges of their parameters.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <functional>
#include "formula/spl/formula.hpp"

namespace volute {

struct NamedIdentity {
  std::string_view name;
  std::string_view identity;
  /// Rewrites the root of a formula, or declines.
  std::optional<Formula> (*rewrite)(const Formula&);
};

std::span<const NamedIdentity> all_identities();
/// Those that lead to another form, and not to a simpler one, so that only a user applies them.
std::span<const NamedIdentity> tensor_identities();

/// Gets each rewrite, with the term before and after.
using RewriteObserver = std::function<void(const NamedIdentity&, const Formula&, const Formula&)>;

/// Applies the identities from the leaves up, until none applies. Codelets are left to their own
/// simplifier.
Formula simplify(const Formula& formula, const RewriteObserver& observer = {});

}  // namespace volute
