// Breakdown rules. A rule is an identity that writes a formula in terms of smaller ones.
//
// Search and the tests see only the record below, so a new rule needs its definition and its name
// in table.cpp, and nothing else.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

/// One way in which a rule applies to a formula.
struct RuleApplication {
  /// What tells it from the rule's other applications, such as the two factors of a size.
  std::vector<Size> parameters;
  /// The formulas that are left to be broken down.
  std::vector<Formula> children;
};

/// The applications of a rule that has one, with these children.
inline std::vector<RuleApplication> one_application(std::vector<Formula> children) {
  return {{{}, std::move(children)}};
}

struct Rule {
  std::string_view name;
  std::string_view identity;
  /// Defines the identity's symbols that are no words of the formula language. Its clauses are
  /// joined by "; ", and each starts with what it defines: "P is ...; A and B are ...; h = n/2".
  std::string_view where = {};
  /// Inside a codelet the rule would give nothing that another does not.
  bool for_loops_only = false;
  /// The rule saves operations only through the simplifier, so as loops it is never worth trying.
  bool for_codelets_only = false;
  /// It only arranges another rule's work for the blocks of a GPU.
  bool for_gpus_only = false;
  /// It only arranges the work so that no stage needs a second array. Where that is what counts,
  /// search tries no other rule for loops beside it.
  bool for_one_array_only = false;
  /// It takes more operations than another rule, for less noise in fixed point.
  bool for_fixed_point_only = false;
  /// None if the rule does not apply.
  std::vector<RuleApplication> (*applications)(const Formula&) = nullptr;
  /// The right side of the identity. Each child of the application may have been replaced by an
  /// equal formula, its expansion.
  Formula (*apply)(const Formula&, const RuleApplication&) = nullptr;
  /// Whether another rule does so much better on the formula that search passes over this one.
  bool (*is_outdone)(const Formula&) = nullptr;
};

/// Every rule. At least one applies to any formula.
std::span<const Rule* const> all_rules();

/// That of a DFT.
inline Size root_of(const Formula& dft) { return dft.as<spl::Dft>()->root; }

/// Those that other code names. table.cpp has the rest.
namespace rules {
extern const Rule direct, operands, base, collapse, group, filter;
/// It is not in the table: its applications are the identities of a RuleSet.
extern const Rule given;
}  // namespace rules
}  // namespace volute
