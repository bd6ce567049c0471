#pragma once

#include <map>
#include <string>

#include "search/cost/estimate.hpp"

namespace volute {

/// Finds the ruletrees of straight-line codelets, by dynamic programming on the operations that are
/// left after simplification.
class CodeletSearch {
 public:
  enum class Care {
    Full,
    Quick,  ///< only the breakdown whose parts add up to the least is simplified
  };

  CodeletSearch(RuleSet rules, Checkpoint checkpoint, CodeletStyle style, Care care, DagCache& dags)
      : rules_(std::move(rules)),
        checkpoint_(std::move(checkpoint)),
        style_(style),
        care_(care),
        dags_(dags) {}

  struct Codelet {
    Ruletree tree;
    /// Those for its arithmetic, on the kind of data that the formula has when it stands alone.
    double instructions;
  };

  /// One for each breakdown, with the best trees for its children; cheapest first.
  const std::vector<Codelet>& ranked(const Formula& formula);
  const Codelet& best(const Formula& formula) { return ranked(formula).front(); }

 private:
  double instructions(const Formula& expansion, const Formula& formula);
  double sum_of_parts(const Formula& formula, const Breakdown& breakdown);

  RuleSet rules_;
  Checkpoint checkpoint_;
  CodeletStyle style_;
  Care care_;
  DagCache& dags_;
  std::map<std::string, std::vector<Codelet>> ranked_;
};

}  // namespace volute
