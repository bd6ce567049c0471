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

/// Reads the number of one of them. Throws BadInput if there is no such term.
std::size_t term_number(const std::string& text, const Formula& formula);

Formula with_term(const Formula& formula, std::span<const std::size_t> path,
                  const Formula& replacement);

/// One way in which a rule or an identity rewrites a term.
struct Rewrite {
  std::string_view name;
  std::string_view identity;
  /// Defines its symbols.
  std::string_view where;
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

/// Takes a step such as `CooleyTukey(2,4) at 3`: a name, perhaps its parameters, and perhaps the
/// number of a term, where `at` may be left out. Without parameters a rule splits most evenly, and
/// without a number it rewrites the first term that it fits. Throws BadInput if it does not apply.
Derivation derive(const Formula& formula, const std::string& step, const RuleSet& rules);

}  // namespace volute
