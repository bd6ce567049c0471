#pragma once

#include <map>
#include <string>

#include "search/problem.hpp"

namespace volute {

/// Finds the ruletrees of straight-line codelets, by dynamic programming on the operations that are
/// left after simplification.
class CodeletSearch {
 public:
  /// `paired` says whether the codelets will work on whole complex values.
  CodeletSearch(const Problem& problem, bool paired, DagCache& dags);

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

  RuleSet rules_;
  Checkpoint checkpoint_;
  bool fused_;
  bool paired_;
  DagCache& dags_;
  std::map<std::string, std::vector<Codelet>> ranked_;
};

}  // namespace volute
