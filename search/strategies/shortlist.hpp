#pragma once

#include <boost/container/small_vector.hpp>
#include <map>
#include <vector>

#include "search/cost/estimate.hpp"
#include "search/space/subproblems.hpp"
#include "search/strategies/codelets.hpp"

namespace volute {

/// Dynamic programming over subproblems, each a formula in its context, on estimated costs. It
/// keeps the best few ruletrees for each rule, no two with the same codelets in the same order,
/// because estimates cannot tell apart what differs only in how it moves data.
class Shortlist {
 public:
  /// With `kept_for_each_rule` 0, it keeps only the best of all.
  Shortlist(const Estimator& estimator, Subproblems& subproblems, CodeletSearch& codelets,
            Checkpoint checkpoint, std::size_t kept_for_each_rule)
      : estimator_(estimator),
        subproblems_(subproblems),
        codelets_(codelets),
        checkpoint_(std::move(checkpoint)),
        kept_for_each_rule_(kept_for_each_rule) {}

  /// At least one and at most `count`, cheapest first.
  std::vector<Ruletree> best(Size count, const Formula& formula, const Context& context);

  [[nodiscard]] const Estimator& estimator() const { return estimator_; }
  CodeletSearch& codelets() { return codelets_; }

  /// The context of each child of a node.
  std::vector<Context> contexts_of_children(const RuletreeNode& node, const Context& context);

  /// About the memory that its solutions take.
  [[nodiscard]] Size bytes() const { return bytes_; }

 private:
  template <class Element>
  using Few = boost::container::small_vector<Element, 2>;

  /// A hash of the sizes of a tree's codelets, in their order, however they are bracketed.
  struct Signature {
    std::size_t hash = 0;
    std::size_t weight = 1;

    static Signature of_codelet(const Formula& codelet);
    Signature& operator+=(const Signature& next);
  };

  /// A ruletree that has not been built: few ever are.
  // NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
  struct Entry {
    const Subproblem* subproblem;
    /// None for the subproblem as one codelet.
    const Outline* outline;
    Few<const Entry*> children;
    double cost;
    Signature signature;
  };

  /// The best entries so far of one subproblem in one context.
  class Leaders;

  struct Solutions {
    std::map<Context, std::vector<Entry>> entries;
    /// For each ideal context: the best entry of each outline, cheapest first.
    std::map<Context, std::vector<Entry>> bounds;
  };

  const std::vector<Entry>& solve(const Subproblem& subproblem, const Context& context);
  const std::vector<Entry>& bounds_of(const Subproblem& subproblem, const Context& ideal);
  /// Gives the entry of an outline with the best of each child. Any leaders are offered that, and
  /// then those with another entry of one child.
  Entry combine(const Subproblem& subproblem, const Outline& outline, const Context& context,
                Leaders* leaders);

  [[nodiscard]] Few<Context> contexts_in(const Outline& outline, const Context& context) const;
  double codelet_cost(const Formula& formula, const Context& context);
  Ruletree tree_of(const Entry& entry);

  Estimator estimator_;
  Subproblems& subproblems_;
  CodeletSearch& codelets_;
  Checkpoint checkpoint_;
  std::size_t kept_for_each_rule_;
  std::map<const Subproblem*, Solutions> solutions_;
  Size bytes_ = 0;
};

}  // namespace volute
