#include "explorer/forest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "formula/error.hpp"
#include "formula/text/print.hpp"

namespace volute {

const std::vector<Breakdown>& Forest::fruitful(const Formula& formula) {
  const auto [place, is_new] = fruitful_.try_emplace(to_string(formula));
  for (Breakdown& each : is_new ? rules_.breakdowns(formula) : std::vector<Breakdown>()) {
    const bool structural =
        each.rule == &rules::base || each.rule == &rules::direct || each.rule == &rules::operands;
    if (!structural && !names_.empty() && !names_.contains(std::string(each.rule->name))) continue;
    const std::vector<Formula>& children = each.application.children;
    if (std::none_of(children.begin(), children.end(),
                     [&](const Formula& child) { return fruitful(child).empty(); }))
      place->second.push_back(std::move(each));
  }
  return place->second;
}

const std::vector<Breakdown>& Forest::required(const Formula& formula) {
  if (fruitful(formula).empty())
    throw BadInput(fmt::format("these rules do not break {} down to its leaves", brief(formula)),
                   "name more rules, or none");
  return fruitful(formula);
}

std::string Forest::count(const Formula& formula) {
  using Count = boost::multiprecision::cpp_int;
  std::map<const std::vector<Breakdown>*, Count> counts;
  const std::function<const Count&(const Formula&)> count_for =
      [&](const Formula& f) -> const Count& {
    const auto [place, is_new] = counts.try_emplace(&fruitful(f));
    if (!is_new) return place->second;
    for (const Breakdown& each : *place->first) {
      Count trees = 1;
      for (const Formula& child : each.application.children) trees *= count_for(child);
      place->second += trees;
    }
    return place->second;
  };
  return count_for(formula).str();
}

void Forest::for_each(const Formula& formula, const std::function<void(const Ruletree&)>& visit) {
  for (const Breakdown& each : required(formula)) {
    std::vector<Ruletree> children;
    const std::function<void()> complete = [&] {
      if (children.size() == each.application.children.size())
        return visit(make_ruletree(formula, *each.rule, each.application.parameters, children));
      for_each(each.application.children[children.size()], [&](const Ruletree& child) {
        children.push_back(child);
        complete();
        children.pop_back();
      });
    };
    complete();
  }
}

Ruletree Forest::random_tree(const Formula& formula, Dice& dice) {
  std::vector<std::vector<const Breakdown*>> by_rule;
  for (const Breakdown& each : required(formula)) {
    if (by_rule.empty() || by_rule.back().back()->rule != each.rule) by_rule.emplace_back();
    by_rule.back().push_back(&each);
  }
  const Breakdown& drawn = *dice.among(dice.among(by_rule));
  std::vector<Ruletree> children;
  for (const Formula& child : drawn.application.children)
    children.push_back(random_tree(child, dice));
  return make_ruletree(formula, *drawn.rule, drawn.application.parameters, std::move(children));
}

}  // namespace volute
