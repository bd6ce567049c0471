#include "search/space/forest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formula/error.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

/// How often a random node is unrolled if it can be. Small loops are seldom the best.
constexpr double unrolling_chance = 0.7;

Ruletree tree_with(const Formula& formula, const Forest::Option& option,
                   std::vector<Ruletree> children) {
  return make_ruletree(formula, *option.breakdown.rule, option.breakdown.application.parameters,
                       std::move(children),
                       option.unrolls ? Schedule{Parameter::Unroll} : Schedule{});
}

}  // namespace

Forest::Forest(RuleSet rules, std::set<std::string> names)
    : offer_([rules = std::move(rules), names = std::move(names)](Forest& forest,
                                                                  const Formula& formula, bool) {
        std::vector<Option> options;
        for (Breakdown& each : rules.breakdowns(formula)) {
          const bool structural = each.rule == &rules::base || each.rule == &rules::direct ||
                                  each.rule == &rules::operands;
          const auto has_tree = [&](const Formula& child) {
            return !forest.options_of(child, false).empty();
          };
          if ((structural || names.empty() || names.contains(std::string(each.rule->name))) &&
              std::ranges::all_of(each.application.children, has_tree))
            options.push_back({std::move(each)});
        }
        return options;
      }) {}

const std::vector<Forest::Option>& Forest::options_of(const Formula& formula, bool in_codelet) {
  const auto [known, is_new] = options_.try_emplace({key_of(formula), in_codelet});
  if (is_new) known->second = offer_(*this, formula, in_codelet);
  return known->second;
}

const std::vector<Forest::Option>& Forest::required(const Formula& formula, bool in_codelet) {
  const std::vector<Option>& options = options_of(formula, in_codelet);
  if (options.empty())
    throw BadInput(fmt::format("these rules do not break {} down to its leaves", brief(formula)),
                   "name more rules, or none");
  return options;
}

bool Forest::for_each(const Formula& formula, const std::function<bool(const Ruletree&)>& visit,
                      bool in_codelet) {
  const std::vector<Option>& options = required(formula, in_codelet);
  return std::ranges::all_of(options, [&](const Option& option) {
    const std::vector<Formula>& wanted = option.breakdown.application.children;
    std::vector<Ruletree> children;
    const std::function<bool()> complete = [&] {
      if (children.size() == wanted.size()) return visit(tree_with(formula, option, children));
      const auto go_on = [&](const Ruletree& child) {
        children.push_back(child);
        const bool goes_on = complete();
        children.pop_back();
        return goes_on;
      };
      return for_each(wanted[children.size()], go_on, in_codelet || option.unrolls);
    };
    return complete();
  });
}

Ruletree Forest::random_tree(const Formula& formula, Dice& dice, bool in_codelet,
                             const Stock& stock) {
  const std::vector<Option>& options = required(formula, in_codelet);
  const bool unrolls =
      options.front().unrolls && (options.back().unrolls || dice.chance(unrolling_chance));
  std::vector<std::vector<const Option*>> by_rule;
  for (const Option& option : options) {
    if (option.unrolls != unrolls) continue;
    if (by_rule.empty() || by_rule.back().back()->breakdown.rule != option.breakdown.rule)
      by_rule.emplace_back();
    by_rule.back().push_back(&option);
  }
  const Option& option = *dice.among(dice.among(by_rule));
  std::vector<Ruletree> children;
  for (const Formula& child : option.breakdown.application.children) {
    const Ruletree ready = stock ? stock(child, in_codelet || unrolls) : nullptr;
    children.push_back(ready ? ready : random_tree(child, dice, in_codelet || unrolls, stock));
  }
  return tree_with(formula, option, std::move(children));
}

}  // namespace volute
