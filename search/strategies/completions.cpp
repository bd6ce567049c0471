#include "search/strategies/completions.hpp"

#include <algorithm>

namespace volute {
namespace {

/// How often a child is a subtree that is at hand, and how far down the shortlist it is otherwise.
constexpr double borrowing_chance = 0.6;
constexpr Size shortlist_depth = 6;
/// How often a node keeps its rule, with other parameters.
constexpr double same_rule_chance = 0.4;

struct Place {
  Path path;
  Ruletree node;
  Context context;
};

/// The nodes that are loops or whole codelets.
std::vector<Place> places_in(Trials& trials, const SearchPoint& point) {
  Shortlist& shortlist = trials.ranking().shortlist_for(point.schedule);
  std::vector<Place> places{{{}, point.structure, trials.ranking().outermost(point.schedule)}};
  for (std::size_t next = 0; next < places.size(); ++next) {
    const auto [path, node, context] = Place(places[next]);
    if (node->schedule.has(Parameter::Unroll)) continue;
    const std::vector<Context> contexts = shortlist.contexts_of_children(*node, context);
    for (std::size_t i = 0; i < contexts.size(); ++i) {
      if (contexts[i].unrolled) continue;
      places.push_back({path, node->children[i], contexts[i]});
      places.back().path.push_back(i);
    }
  }
  return places;
}

}  // namespace

SearchPoint rebuilt(Trials& trials, const SearchPoint& point, const SearchPoint& donor) {
  Dice& dice = trials.dice();
  Shortlist& shortlist = trials.ranking().shortlist_for(point.schedule);
  std::vector<Place> places = places_in(trials, point);
  const Place place = dice.among(places, [](const Place& each) -> std::size_t {
    return each.node->schedule.has(Parameter::Unroll) ? 1 : 6;
  });
  for (Place& each : places_in(trials, donor)) places.push_back(std::move(each));

  const Formula& formula = place.node->formula;
  std::vector<Breakdown> breakdowns = trials.problem().rules.for_loops(formula);
  const auto has_other_rule = [&](const Breakdown& each) { return each.rule != place.node->rule; };
  if (dice.chance(same_rule_chance) && !std::ranges::all_of(breakdowns, has_other_rule))
    std::erase_if(breakdowns, has_other_rule);
  if (breakdowns.empty()) return point;
  // A size with many divisors has few that are good for a codelet.
  const auto [rule, application] = dice.among(breakdowns, [](const Breakdown& each) -> std::size_t {
    const auto is_small = [](const Formula& child) {
      return child.cols() > 2 && child.cols() <= 32;
    };
    return std::ranges::any_of(each.application.children, is_small) ? 4 : 1;
  });

  std::vector<Ruletree> children;
  for (const Formula& child : application.children)
    children.push_back(shortlist.best(1, child, place.context).front());
  const std::vector<Context> contexts = shortlist.contexts_of_children(
      *make_ruletree(formula, *rule, application.parameters, children), place.context);
  for (std::size_t i = 0; i < children.size(); ++i) {
    std::vector<Ruletree> trees;
    for (const Place& each : places) {
      if (same(each.node->formula, application.children[i])) trees.push_back(each.node);
    }
    if (trees.empty() || !dice.chance(borrowing_chance))
      trees = shortlist.best(shortlist_depth, application.children[i], contexts[i]);
    children[i] = dice.among(trees);
  }
  const Ruletree node = make_ruletree(formula, *rule, application.parameters, std::move(children));
  return {replaced(point.structure, place.path, node), point.schedule};
}

std::vector<Ruletree> completions(Trials& trials, const Formula& formula, const Context& context,
                                  Schedule schedule) {
  Shortlist& shortlist = trials.ranking().shortlist_for(schedule);
  std::vector<Ruletree> trees;
  for (const auto& [rule, application] : trials.problem().rules.for_loops(formula)) {
    if (!trials.goes_on()) break;
    std::vector<Ruletree> unrolled, best;
    for (const Formula& child : application.children) {
      unrolled.push_back(
          may_unroll(child, trials.problem().objective)
              ? with_schedule(shortlist.codelets().best(child).tree, {Parameter::Unroll})
              : shortlist.best(1, child, context).front());
    }
    trees.push_back(make_ruletree(formula, *rule, application.parameters, unrolled));
    const std::vector<Context> contexts = shortlist.contexts_of_children(*trees.back(), context);
    for (std::size_t i = 0; i < contexts.size(); ++i)
      best.push_back(shortlist.best(1, application.children[i], contexts[i]).front());
    trees.push_back(make_ruletree(formula, *rule, application.parameters, best));
  }
  return trees;
}

}  // namespace volute
