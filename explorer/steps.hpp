// Deriving an algorithm by hand: the numbered terms of a formula, and the steps that rewrite one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rules/rule_set.hpp"
#include "rules/ruletree.hpp"

namespace volute {

struct Subterm {
  Formula formula;
  /// The numbers of the operands that lead to it.
  Path path;
};

/// The formula itself, which is term 0, and then its terms in the order of its text.
std::vector<Subterm> terms_of(const Formula& formula);

Formula with_term(const Formula& formula, std::span<const std::size_t> path,
                  const Formula& replacement);

/// One way in which a rule or an identity rewrites a term.
struct Rewrite {
  std::string_view name;
  std::string_view identity;
  /// The name with any parameters.
  std::string head;
  std::vector<Size> parameters;
  Formula result;
};

/// Those of the rules, and then those of the identities. Rules that change nothing are left out.
std::vector<Rewrite> rewrites_of(const Formula& term, const RuleSet& rules);

/// The names of all rules and identities.
std::vector<std::string> rewrite_names();
/// One of them as it is spelled there. Throws BadInput, with a suggestion, for any other.
std::string canonical_rewrite_name(std::string_view name);

struct Derivation {
  std::size_t term;
  Formula before;
  Rewrite rewrite;
  /// The whole formula after it.
  Formula result;
};

/// Rewrites the term with this number, or else the first to which the rule applies. `rule` is a
/// name, perhaps with parameters as in `CooleyTukey(2,4)`; without them it splits most evenly.
/// Throws BadInput if it does not apply.
Derivation derive(const Formula& formula, std::string_view rule, std::optional<std::size_t> term,
                  const RuleSet& rules);

}  // namespace volute
