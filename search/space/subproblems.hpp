// The formulas that a formula breaks down into as loops, each once, with the outlines of its
// breakdowns. None of this depends on the target.
#pragma once

#include <map>
#include <string>

#include "search/problem.hpp"
#include "search/space/outline.hpp"

namespace volute {

struct Subproblem {
  Formula formula;
  std::vector<Outline> outlines{};
  /// The children of each outline.
  std::vector<std::vector<const Subproblem*>> children{};
};

class Subproblems {
 public:
  /// A size with hundreds of divisors has as many splits for each rule, and so have those divisors.
  /// Only `most_splits` of them are kept, those that split off a good size for a codelet.
  Subproblems(RuleSet rules, Checkpoint checkpoint, Size most_splits)
      : rules_(std::move(rules)), checkpoint_(std::move(checkpoint)), most_splits_(most_splits) {}

  const Subproblem& of(const Formula& formula);
  [[nodiscard]] Size count() const { return count_of(known_); }
  /// About the memory that they take.
  [[nodiscard]] Size bytes() const { return bytes_; }

 private:
  RuleSet rules_;
  Checkpoint checkpoint_;
  Size most_splits_;
  std::map<std::string, Subproblem> known_;
  Size bytes_ = 0;
};

}  // namespace volute
