#pragma once

#include <map>
#include <string>

#include "search/problem.hpp"

namespace volute {

/// Finds the ruletrees of straight-line kernels, by dynamic programming on the operations that are
/// left after simplification.
class KernelSearch {
 public:
  /// `paired` says whether the kernels will work on whole complex values.
  KernelSearch(const Problem& problem, bool paired, NetworkCache& networks);

  struct Kernel {
    Ruletree tree;
    /// Those for its arithmetic, on the kind of data that the formula has when it stands alone.
    double instructions;
  };

  /// One for each breakdown, with the best trees for its children; cheapest first.
  const std::vector<Kernel>& ranked(const Formula& formula);
  const Kernel& best(const Formula& formula) { return ranked(formula).front(); }

 private:
  double instructions(const Formula& expansion, const Formula& formula);

  RuleSet rules_;
  Checkpoint checkpoint_;
  bool fused_;
  bool paired_;
  NetworkCache& networks_;
  std::map<std::string, std::vector<Kernel>> ranked_;
};

}  // namespace volute
