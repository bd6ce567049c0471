// The rules that a search may use: the table's, and the user's own identities.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "rules/rule.hpp"

namespace volute {

/// A rule, and one of its applications.
struct Breakdown {
  const Rule* rule;
  RuleApplication application;
};

class RuleSet {
 public:
  /// With the rules that are for GPUs only.
  static RuleSet for_gpu() {
    RuleSet rules;
    rules.for_gpu_ = true;
    return rules;
  }

  /// With the rules that need no second array.
  static RuleSet for_one_array() {
    RuleSet rules;
    rules.for_one_array_ = true;
    return rules;
  }

  /// Adds the identities `A = B` of a text. Each starts on the line that has its equals sign, and
  /// may go on over the next ones. Throws BadInput, with the line, for one that is not true, or
  /// that leads back to itself.
  void add_identities(std::string_view text);
  /// Whether it is the same as RuleSet().
  [[nodiscard]] bool is_default() const {
    return identities_.empty() && !for_gpu_ && !for_one_array_;
  }

  /// At least one, for any formula.
  [[nodiscard]] std::vector<Breakdown> breakdowns(const Formula& formula) const;
  /// Those for straight-line code, and those for loops.
  [[nodiscard]] std::vector<Breakdown> for_codelet(const Formula& formula) const;
  [[nodiscard]] std::vector<Breakdown> for_loops(const Formula& formula) const;

 private:
  void add_identity(const Formula& left, const Formula& right);
  [[nodiscard]] bool leads_to(const Formula& start, const std::string& goal) const;

  bool for_gpu_ = false;
  bool for_one_array_ = false;
  /// The right sides, by the text of the left one.
  std::multimap<std::string, Formula> identities_;
};

/// `right`, in a form that can stand wherever `left` does. Throws BadInput if the two differ.
Formula checked_replacement(const Formula& left, const Formula& right);

}  // namespace volute
