// The search space: every ruletree of a problem, in every schedule.
//
// A node outside a codelet either breaks down into loops, or is unrolled: it is then the root of a
// codelet, and all below it are inside that.
#pragma once

#include <functional>
#include <map>

#include "search/space/candidate.hpp"
#include "search/space/dice.hpp"

namespace volute {

class Space {
 public:
  explicit Space(const Problem& problem);

  /// The number of search points. It is exact up to 2^53, and infinite past the largest double.
  double count();

  /// Calls `visit` with each search point once, for as long as it gives true.
  void for_each(const std::function<bool(const SearchPoint&)>& visit);

  /// May give a ready tree for a formula inside or outside a codelet, in place of a random one.
  using Stock = std::function<Ruletree(const Formula&, bool in_codelet)>;

  /// Each rule is as likely as any other at a node. The stock is asked for all nodes but the root.
  Ruletree random_tree(const Formula& formula, bool in_codelet, Dice& dice,
                       const Stock& stock = {});
  SearchPoint random_point(Dice& dice);

  [[nodiscard]] bool may_unroll(const Formula& formula) const;

 private:
  /// One thing that a node can be.
  struct Option {
    Breakdown breakdown;
    bool unrolls;
  };
  struct Subject {
    std::vector<Option> options;
    std::optional<double> count{};
  };
  using Visit = std::function<bool(const Ruletree&)>;

  Subject& subject_for(const Formula& formula, bool in_codelet);
  double count_trees(const Formula& formula, bool in_codelet);
  bool for_each_tree(const Formula& formula, bool in_codelet, const Visit& visit);
  bool for_each_completion(const Formula& formula, const Option& option, bool in_codelet,
                           std::vector<Ruletree>& children, const Visit& visit);
  static Ruletree tree_of(const Formula& formula, const Option& option,
                          std::vector<Ruletree> children);
  [[nodiscard]] Schedule schedule_of(std::size_t number) const;

  Problem problem_;
  std::vector<Choice> choices_;
  std::map<std::pair<std::string, bool>, Subject> subjects_;
};

}  // namespace volute
