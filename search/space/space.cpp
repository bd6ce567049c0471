#include "search/space/space.hpp"

#include <algorithm>

#include "formula/spl/analysis/unrolled.hpp"
#include "search/space/schedules.hpp"

namespace volute {
namespace {

std::vector<Forest::Option> options_for(const Problem& problem, const Formula& formula,
                                        bool in_codelet) {
  std::vector<Forest::Option> options;
  const bool unrolls = !in_codelet && may_unroll(formula, problem.objective);
  if (in_codelet || unrolls) {
    for (Breakdown& breakdown : problem.rules.for_codelet(formula))
      options.push_back({std::move(breakdown), unrolls});
  }
  // A butterfly is a codelet, whether it is tagged as one or not.
  if (!in_codelet && (!unrolls || formula.rows() > 2)) {
    for (Breakdown& breakdown : problem.rules.for_loops(formula))
      options.push_back({std::move(breakdown), false});
  }
  return options;
}

}  // namespace

bool may_unroll(const Formula& formula, Objective objective) {
  const bool counts_operations = objective == Objective::Operations;
  return formula.shape().constant && !formula.shape().has_map &&
         std::min(formula.rows(), formula.cols()) <= (counts_operations ? 256 : 65) &&
         unrolled_size(formula) <= (counts_operations ? 8000 : 1000);
}

Space::Space(const Problem& problem)
    : formula_(problem.formula),
      schedules_{standing_settings(problem)},
      forest_([problem](Forest&, const Formula& formula, bool in_codelet) {
        return options_for(problem, formula, in_codelet);
      }) {
  for (const Schedule& setting : free_settings(problem)) {
    for (const Schedule& without : std::vector(schedules_)) {
      // The settings of one parameter exclude each other.
      if ((without | setting) == (setting | without)) schedules_.push_back(without | setting);
    }
  }
}

double Space::count() {
  return forest_.count<double>(formula_) * static_cast<double>(schedules_.size());
}

void Space::for_each(const std::function<bool(const SearchPoint&)>& visit) {
  forest_.for_each(formula_, [&](const Ruletree& tree) {
    return std::ranges::all_of(schedules_, [&](const Schedule& schedule) {
      return visit({tree, schedule});
    });
  });
}

SearchPoint Space::random_point(Dice& dice) {
  const Ruletree tree = forest_.random_tree(formula_, dice);
  return {tree, dice.among(schedules_)};
}

}  // namespace volute
