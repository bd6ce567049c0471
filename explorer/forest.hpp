// All ruletrees of a formula, as algebra: the choices that search adds to a tree do not count here.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "rules/rule_set.hpp"
#include "rules/ruletree.hpp"
#include "search/space/dice.hpp"

namespace volute {

class Forest {
 public:
  /// With names, only those rules are used, beside the ones that end a tree or carry it through an
  /// operator.
  explicit Forest(RuleSet rules, std::set<std::string> names = {})
      : rules_(std::move(rules)), names_(std::move(names)) {}

  /// In decimal digits.
  std::string count(const Formula& formula);

  // Both throw BadInput if the rules give no tree.
  void for_each(const Formula& formula, const std::function<void(const Ruletree&)>& visit);
  /// At each node, each rule that leads somewhere is as likely as any other.
  Ruletree random_tree(const Formula& formula, Dice& dice);

 private:
  /// Those whose children all have trees.
  const std::vector<Breakdown>& fruitful(const Formula& formula);
  const std::vector<Breakdown>& required(const Formula& formula);

  RuleSet rules_;
  std::set<std::string> names_;
  std::map<std::string, std::vector<Breakdown>> fruitful_;
};

}  // namespace volute
