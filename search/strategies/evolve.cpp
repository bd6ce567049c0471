// An evolutionary search. Parents are picked by tournaments, children come from crossover and
// mutation, and the best of both generations survive.

#include <algorithm>
#include <map>

#include "search/space/family.hpp"
#include "search/strategies/completions.hpp"
#include "search/strategies/strategies.hpp"

namespace volute {
namespace {

constexpr std::size_t population_size = 24;
constexpr std::size_t children_per_generation = 16;
constexpr int tournament_size = 3;
constexpr double rebuilding_chance = 0.5;
constexpr double crossover_chance = 0.35;
/// Random immigrants bring rules that the population has lost.
constexpr double immigration_chance = 0.05;
constexpr std::size_t places_for_a_family = 4;
/// It has converged after so many generations without a better child.
constexpr int most_stale_generations = 60;

struct Individual {
  SearchPoint point;
  double cost;
};

/// Adds the search points, and keeps the fittest of each family, best first. No two have one cost.
void admit(Trials& trials, const std::vector<SearchPoint>& points,
           std::vector<Individual>& population) {
  const std::vector<double> costs = trials.try_out(points);
  for (std::size_t i = 0; i < points.size(); ++i) population.push_back({points[i], costs[i]});
  std::ranges::stable_sort(
      population, [](const Individual& a, const Individual& b) { return a.cost < b.cost; });
  const auto are_twins = [](const Individual& a, const Individual& b) { return a.cost == b.cost; };
  population.erase(std::unique(population.begin(), population.end(), are_twins), population.end());
  FamilyQuota quota(places_for_a_family);
  std::erase_if(population, [&](const Individual& each) { return !quota.admits(each.point); });
  if (population.size() > population_size) population.resize(population_size);
}

/// Other breakdowns at the root of a search point, which a mutation seldom makes good in one step.
/// The model picks among them.
std::vector<SearchPoint> other_roots(Trials& trials, const SearchPoint& point) {
  const Context outermost = trials.ranking().outermost(point.schedule);
  std::multimap<double, SearchPoint> ranked;
  for (const Ruletree& tree :
       completions(trials, trials.problem().formula, outermost, point.schedule)) {
    const SearchPoint other{tree, point.schedule};
    if (trials.goes_on() && trials.is_worth_trying(other))
      ranked.emplace(trials.assess(other).cost, other);
  }
  std::vector<SearchPoint> points;
  for (const auto& [cost, other] : ranked) {
    if (points.size() < population_size) points.push_back(other);
  }
  return points;
}

const SearchPoint& tournament(const std::vector<Individual>& population, Dice& dice) {
  std::size_t winner = population.size();
  for (int i = 0; i < tournament_size; ++i)
    winner = std::min(winner, dice.below(population.size()));
  return population[winner].point;
}

}  // namespace

void strategies::evolve(Trials& trials) {
  Dice& dice = trials.dice();
  std::vector<SearchPoint> founders =
      trials.guided() ? trials.favourites() : std::vector<SearchPoint>{};
  founders.resize(std::min(founders.size(), 2 * population_size));
  while (founders.size() < population_size) founders.push_back(trials.space().random_point(dice));
  std::vector<Individual> population;
  admit(trials, founders, population);
  if (trials.guided()) admit(trials, other_roots(trials, population.front().point), population);

  const auto child = [&] {
    if (dice.chance(immigration_chance)) return trials.space().random_point(dice);
    const SearchPoint& parent = tournament(population, dice);
    if (trials.guided() && dice.chance(rebuilding_chance))
      return rebuilt(trials, parent, tournament(population, dice));
    return dice.chance(crossover_chance)
               ? trials.breeder().crossover(parent, tournament(population, dice))
               : trials.breeder().mutation(parent);
  };
  for (int stale = 0; stale < most_stale_generations && trials.goes_on(); ++stale) {
    const double best = population.front().cost;
    admit(trials, trials.collect(children_per_generation, child), population);
    if (population.front().cost < best) stale = -1;
  }
}

}  // namespace volute
