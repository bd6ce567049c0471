// Search by a learned model: fit the cost model's weights to the candidates measured so far, and
// measure next what it then predicts to be best.

#include <algorithm>

#include "search/cost/regression.hpp"
#include "search/strategies/strategies.hpp"

namespace volute {
namespace {

constexpr Size breadth = 60;
constexpr std::size_t batch = 12;
/// Each round adds so many mutations of the leaders to the pool.
constexpr std::size_t newcomers = 48;
constexpr std::size_t parents = 8;
constexpr std::size_t largest_pool = 400;
constexpr int most_stale_rounds = 60;

Profile fit_to(const Trials& trials) {
  std::vector<Observation> observations;
  for (const Trial& trial : trials.history())
    observations.push_back({trial.candidate.workload, trial.cost});
  return fit({observations}, trials.problem().profile);
}

}  // namespace

void strategies::learned(Trials& trials) {
  std::vector<Candidate> pool =
      trials.guided() ? trials.ranking().explore(breadth) : std::vector<Candidate>{};
  for (int stale = 0; stale < most_stale_rounds && trials.goes_on() && !trials.history().empty();
       ++stale) {
    const std::vector<Trial> leaders = trials.leaders(parents, parents);
    const auto mutation = [&] {
      return trials.breeder().mutation(trials.dice().among(leaders).candidate);
    };
    for (const SearchPoint& point : trials.collect(newcomers, mutation))
      pool.push_back(trials.assess(point));
    std::erase_if(pool, [&](const Candidate& each) { return !each.is_feasible(); });

    const Profile profile = fit_to(trials);
    for (Candidate& each : pool)
      each.cost = predicted_cycles(each.workload, profile) * each.surcharge;
    sort_and_thin(pool);
    const auto chosen = pool.begin() + static_cast<Size>(std::min(batch, pool.size()));
    trials.try_out({pool.begin(), chosen});
    pool.erase(pool.begin(), chosen);
    pool.resize(std::min(pool.size(), largest_pool));
    if (trials.leaders(1).front().cost < leaders.front().cost) stale = -1;
  }
}

}  // namespace volute
