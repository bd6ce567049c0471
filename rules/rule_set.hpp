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
  /// Which of the rules for special purposes it has.
  struct Purposes {
    bool gpu = false;
    bool one_array = false;
    bool fixed_point = false;

    friend bool operator==(const Purposes&, const Purposes&) = default;
  };

  RuleSet() = default;
  explicit RuleSet(Purposes purposes) : purposes_(purposes) {}

  /// Adds the identities `A = B` of a text. Each starts on the line that has its equals sign, and
  /// may go on over the next ones. Throws BadInput, with the line, for one that is not true, or
  /// that leads back to itself.
  void add_identities(std::string_view text);
  /// Whether it is the same as RuleSet().
  [[nodiscard]] bool is_default() const { return identities_.empty() && purposes_ == Purposes(); }

  /// At least one, for any formula.
  [[nodiscard]] std::vector<Breakdown> breakdowns(const Formula& formula) const;
  /// Those for straight-line code, and those for loops.
  [[nodiscard]] std::vector<Breakdown> for_codelet(const Formula& formula) const;
  [[nodiscard]] std::vector<Breakdown> for_loops(const Formula& formula) const;

 private:
  void add_identity(const Formula& left, const Formula& right);
  [[nodiscard]] bool leads_to(const Formula& start, const std::string& goal) const;

  Purposes purposes_;
  /// The right sides, by the text of the left one.
  std::multimap<std::string, Formula> identities_;
};

/// `right`, in a form that can stand wherever `left` does. Throws BadInput if the two differ.
Formula checked_replacement(const Formula& left, const Formula& right);

}  // namespace volute
