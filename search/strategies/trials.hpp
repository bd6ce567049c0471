// The record of a search, and all that its strategies have in common: the space, the meter, the
// budget, and the memory that lets no code be measured twice.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>

#include "search/cost/meter.hpp"
#include "search/search.hpp"
#include "search/space/breeder.hpp"
#include "search/strategies/ranking.hpp"

namespace volute {

/// A race of threads holds for the cores that they had. On cores that share no cache, a narrow
/// winner can take half as long again as the default. So a finalist on several threads may not win
/// by less than a tenth, unless it has a title from an earlier search.
void discount_narrow_leads(std::span<Trial> finalists, double default_cost);

class Trials {
 public:
  /// Tries the untimed default, whatever the budget.
  Trials(const Problem& problem, const SearchOptions& options, DagCache& dags);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] bool guided() const { return options_.guided; }
  Space& space() { return space_; }
  Ranking& ranking() { return ranking_; }
  Breeder& breeder() { return breeder_; }
  Dice& dice() { return dice_; }

  /// The untimed search's list, from the default down.
  [[nodiscard]] std::vector<SearchPoint> favourites() const {
    return {favourites_.begin(), favourites_.end()};
  }

  /// What the code of a search point shows. One whose code cannot be made has an infinite cost.
  const Candidate& assess(const SearchPoint& point);

  /// For a loop that is about to assess the point at `next`, and then those after it: has all cores
  /// assess a few of them.
  void look_ahead(std::span<const SearchPoint> points, std::size_t next);

  /// Whether trying it would tell something new. Where that means timing it, the model must also
  /// give it a chance.
  bool is_worth_trying(const SearchPoint& point);

  /// Up to `count` different search points that are worth trying, from a limited number of
  /// proposals.
  std::vector<SearchPoint> collect(std::size_t count, const std::function<SearchPoint()>& propose);

  /// Gives the cost of each, which is infinite for those that the budget had no room for.
  std::vector<double> try_out(const std::vector<SearchPoint>& points);

  [[nodiscard]] bool goes_on() const;
  /// About how many more evaluations the budget has room for.
  [[nodiscard]] double room() const;
  /// What one has taken of late.
  [[nodiscard]] double seconds_for_each() const { return seconds_for_each_; }

  [[nodiscard]] const std::vector<Trial>& history() const { return history_; }
  /// The compiler that its times hold for.
  [[nodiscard]] std::string compiler() const { return meter_->compiler(); }
  /// The best few, the best first, with at most so many of one family.
  [[nodiscard]] std::vector<Trial> leaders(std::size_t count, std::size_t of_a_family = 1) const;

  /// Holds the final between the leaders, the default and the rivals.
  SearchResult finish();

 private:
  void assess_ahead(std::span<const SearchPoint> points);
  /// The best of the leaders after a closer look, as many as the budget can deliver.
  std::vector<Trial> semifinal();
  void read(const std::vector<Candidate>& batch);
  [[nodiscard]] bool may_run(const Candidate& candidate) const;
  [[nodiscard]] double seconds_left() const;
  void tell(double best_cost, bool finished);

  const Problem& problem_;
  const SearchOptions& options_;
  DagCache& dags_;
  Unit unit_;
  double start_;
  std::unique_ptr<Meter> meter_;
  Space space_;
  Ranking ranking_;
  Dice dice_;
  Breeder breeder_;
  std::vector<Candidate> favourites_;

  /// By the text of their ruletrees.
  std::map<std::string, Candidate> assessed_;
  /// A candidate is mostly timed soon after it is assessed.
  std::deque<std::shared_ptr<const Code>> latest_drafts_;
  std::set<std::string> tried_;
  /// By the fingerprint of the code.
  std::map<std::size_t, double> costs_;
  std::vector<Trial> history_;
  std::vector<Failure> failures_;
  double seconds_for_each_ = 0;
  /// What the budget holds back for the semifinal and the final.
  double seconds_to_finish_ = 0;
  double last_told_ = 0;
};

}  // namespace volute
