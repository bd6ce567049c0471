#include "search/ranking.hpp"

#include <algorithm>

#include <atomic>
#include "runtime/parallel.hpp"
#include "search/model.hpp"
#include "search/styles.hpp"

namespace volute {
namespace {

constexpr Size default_breadth = 20;

/// The instructions that may be generated for each unit of breadth, in the first round and in all.
constexpr Size first_round_effort = 2500;
constexpr Size total_effort = 4000;

}  // namespace

Ranking::Ranking(const Problem& problem, NetworkCache& networks)
    : problem_(problem),
      networks_(networks),
      separate_(problem, false, networks),
      paired_(problem, true, networks) {}

std::vector<Candidate> Ranking::favourites() { return explore(default_breadth); }

// The cores run ahead. Work that turns out to be past the limit is dropped, so the result is that
// of one core.
void Ranking::evaluate(const std::vector<std::vector<Design>>& groups, Size limit,
                       std::vector<Candidate>& candidates) {
  std::vector<std::pair<std::size_t, const Design*>> jobs;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const Design& design : groups[group]) jobs.emplace_back(group, &design);
  }
  std::vector<std::atomic<Size>> efforts(groups.size());
  const auto is_wanted = [&](std::size_t group) {
    Size before = effort_;
    for (std::size_t earlier = 0; earlier < group; ++earlier) before += efforts[earlier];
    return before < limit;
  };
  std::vector<std::optional<Candidate>> results(jobs.size());
  for_each_in_parallel(jobs.size(), [&](std::size_t i) {
    problem_.checkpoint.pass();
    const auto [group, design] = jobs[i];
    if (is_wanted(group))
      efforts[group] += results[i].emplace(assess(*design, problem_, networks_)).instructions;
  });
  Size spent = 0;
  for (std::size_t i = 0; i < jobs.size() && is_wanted(jobs[i].first); ++i)
    spent += candidates.emplace_back(std::move(results[i].value())).instructions;
  effort_ += spent;
}

std::vector<Candidate> Ranking::explore(Size breadth) {
  effort_ = 0;
  std::vector<Candidate> candidates;
  const std::vector<Choices> styles = starting_styles(problem_);
  // Each starting style has a shortlist of its own.
  std::vector<std::vector<Ruletree>> lists(styles.size());
  for_each_in_parallel(styles.size(), [&](std::size_t i) {
    Shortlist& shortlist = shortlist_for(styles[i]);
    lists[i] = shortlist.best(breadth, problem_.formula, shortlist.outermost());
  });
  std::vector<std::vector<Design>> places;
  for (std::size_t i = 0; i < styles.size(); ++i) {
    places.resize(std::max(places.size(), lists[i].size()));
    for (std::size_t place = 0; place < lists[i].size(); ++place)
      places[place].push_back({lists[i][place], styles[i]});
  }
  evaluate(places, breadth * first_round_effort, candidates);
  sort_and_thin(candidates);

  std::vector<std::vector<Design>> varied(std::min(count_of(candidates), breadth / 3));
  for (std::size_t place = 0; place < varied.size(); ++place) {
    for (const Choices style : predictable_variations(candidates[place].style, problem_))
      varied[place].push_back({candidates[place].structure, style});
  }
  evaluate(varied, breadth * total_effort, candidates);
  sort_and_thin(candidates);
  return candidates;
}

}  // namespace volute
