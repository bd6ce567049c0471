#include "search/space/space.hpp"

#include <algorithm>

#include "formula/spl/unrolled.hpp"
#include "formula/text/print.hpp"
#include "search/space/schedules.hpp"

namespace volute {
namespace {

/// How often a random node is unrolled if it can be. Small loops are seldom the best.
constexpr double unrolling_chance = 0.7;

}  // namespace

Space::Space(const Problem& problem) : problem_(problem), choices_(free_choices(problem)) {}

bool Space::may_unroll(const Formula& formula) const {
  const bool counts_operations = problem_.objective == Objective::Operations;
  return formula.shape().constant &&
         std::min(formula.rows(), formula.cols()) <= (counts_operations ? 256 : 65) &&
         unrolled_size(formula) <= (counts_operations ? 8000 : 1000);
}

Space::Subject& Space::subject_for(const Formula& formula, bool in_codelet) {
  const auto [place, is_new] = subjects_.try_emplace({to_string(formula), in_codelet});
  std::vector<Option>& options = place->second.options;
  if (!is_new) return place->second;
  const bool unrolls = !in_codelet && may_unroll(formula);
  if (in_codelet || unrolls) {
    for (Breakdown& breakdown : problem_.rules.for_codelet(formula))
      options.push_back({std::move(breakdown), unrolls});
  }
  if (in_codelet) return place->second;
  for (Breakdown& breakdown : problem_.rules.for_loops(formula)) {
    // A butterfly is a codelet, whether it is tagged as one or not.
    if (!unrolls || formula.rows() > 2) options.push_back({std::move(breakdown), false});
  }
  return place->second;
}

Ruletree Space::tree_of(const Formula& formula, const Option& option,
                        std::vector<Ruletree> children) {
  return make_ruletree(formula, *option.breakdown.rule, option.breakdown.application.parameters,
                       std::move(children), option.unrolls ? Schedule{Choice::Unroll} : Schedule{});
}

Schedule Space::schedule_of(std::size_t number) const {
  Schedule schedule;
  for (std::size_t i = 0; i < choices_.size(); ++i) {
    if ((number >> i & 1U) != 0) schedule = schedule | Schedule{choices_[i]};
  }
  return schedule;
}

double Space::count() {
  return std::ldexp(count_trees(problem_.formula, false), static_cast<int>(choices_.size()));
}

double Space::count_trees(const Formula& formula, bool in_codelet) {
  Subject& subject = subject_for(formula, in_codelet);
  if (subject.count) return *subject.count;
  double total = 0;
  for (const Option& option : subject.options) {
    double trees = 1;
    for (const Formula& child : option.breakdown.application.children)
      trees *= count_trees(child, in_codelet || option.unrolls);
    total += trees;
  }
  return subject.count.emplace(total);
}

void Space::for_each(const std::function<bool(const SearchPoint&)>& visit) {
  for_each_tree(problem_.formula, false, [&](const Ruletree& tree) {
    for (std::size_t number = 0; number < std::size_t{1} << choices_.size(); ++number) {
      if (!visit({tree, schedule_of(number)})) return false;
    }
    return true;
  });
}

bool Space::for_each_tree(const Formula& formula, bool in_codelet, const Visit& visit) {
  const std::vector<Option>& options = subject_for(formula, in_codelet).options;
  return std::all_of(options.begin(), options.end(), [&](const Option& option) {
    std::vector<Ruletree> children;
    return for_each_completion(formula, option, in_codelet || option.unrolls, children, visit);
  });
}

bool Space::for_each_completion(const Formula& formula, const Option& option, bool in_codelet,
                                std::vector<Ruletree>& children, const Visit& visit) {
  const std::vector<Formula>& wanted = option.breakdown.application.children;
  if (children.size() == wanted.size()) return visit(tree_of(formula, option, children));
  return for_each_tree(wanted[children.size()], in_codelet, [&](const Ruletree& child) {
    children.push_back(child);
    const bool goes_on = for_each_completion(formula, option, in_codelet, children, visit);
    children.pop_back();
    return goes_on;
  });
}

Ruletree Space::random_tree(const Formula& formula, bool in_codelet, Dice& dice,
                            const Stock& stock) {
  const std::vector<Option>& options = subject_for(formula, in_codelet).options;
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
    children.push_back(ready ? ready : random_tree(child, in_codelet || unrolls, dice, stock));
  }
  return tree_of(formula, option, std::move(children));
}

SearchPoint Space::random_point(Dice& dice) {
  const Ruletree tree = random_tree(problem_.formula, false, dice);
  return {tree, schedule_of(dice.below(std::size_t{1} << choices_.size()))};
}

}  // namespace volute
