#pragma once

#include <map>
#include <string>
#include <vector>

#include "search/cost/estimate.hpp"
#include "search/strategies/codelets.hpp"

namespace volute {

/// Dynamic programming over subproblems, each a formula in its context, on estimated costs. It
/// keeps the best few ruletrees for each rule, no two with the same codelets in the same order,
/// because estimates cannot tell apart what differs only in how it moves data.
class Shortlist {
 public:
  Shortlist(const Problem& problem, bool paired, DagCache& dags)
      : rules_(problem.rules),
        checkpoint_(problem.checkpoint),
        estimator_(problem, paired),
        codelets_(problem, paired, dags) {}

  /// At least one and at most `count`, cheapest first.
  std::vector<Ruletree> best(Size count, const Formula& formula, const Context& context);

  /// The context of the problem's own formula.
  [[nodiscard]] const Context& outermost() const { return estimator_.outermost(); }

  CodeletSearch& codelets() { return codelets_; }

  /// The context of each child of a node.
  std::vector<Context> contexts_of_children(const RuletreeNode& node, const Context& context);

 private:
  /// A hash of the sizes of a tree's codelets, in their order, however they are bracketed.
  struct Signature {
    std::size_t hash = 0;
    std::size_t weight = 1;

    static Signature of_codelet(const Formula& codelet);
    Signature& operator+=(const Signature& next);
  };

  struct Subject;

  /// A ruletree that has not been built: few ever are.
  struct Entry {
    const Subject* subject;
    /// None for the subject as one codelet.
    const Outline* outline;
    std::vector<const Entry*> children;
    double cost;
    Signature signature;
  };

  struct Subject {
    Formula formula;
    std::vector<Outline> outlines;
    /// The children of each outline.
    std::vector<std::vector<Subject*>> children{};
    std::map<Context, std::vector<Entry>> solved{};
  };

  Subject& subject_for(const Formula& formula);
  const std::vector<Entry>& solve(Subject& subject, const Context& context);
  /// The entries of one outline: with the best of each child, and then with each other entry of
  /// one, if that costs no more than `limit`.
  void combine(Subject& subject, std::size_t number, const Context& context, double limit,
               std::vector<Entry>& entries);
  void prune(std::vector<Entry>& entries) const;

  [[nodiscard]] std::vector<Context> contexts_in(const Outline& outline,
                                                 const Context& context) const;
  double codelet_cost(const Formula& formula, const Context& context);
  Ruletree tree_of(const Entry& entry);

  RuleSet rules_;
  Checkpoint checkpoint_;
  Estimator estimator_;
  CodeletSearch codelets_;
  std::map<std::string, Subject> subjects_;
};

}  // namespace volute
