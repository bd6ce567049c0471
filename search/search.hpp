// Search: from a problem to the best ruletree that a strategy finds within a budget.
#pragma once

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "search/space/candidate.hpp"

namespace volute {

enum class Strategy { Model, Quick, Dp, Evolve, Hill, Random, Exhaustive, Learned };

std::string_view name_of(Strategy strategy);
std::vector<Strategy> all_strategies();
/// Whether it runs its candidates, if the objective is time.
constexpr bool is_timed(Strategy strategy) {
  return strategy != Strategy::Model && strategy != Strategy::Quick;
}

/// What the costs of a search are counted in.
enum class Unit { Seconds, PredictedCycles, Operations, Bytes };

std::string_view name_of(Unit unit);
/// A number of search points, which may be past the largest double, for people.
std::string count_text(double points);
/// A cost with its unit, for people.
std::string cost_text(double cost, Unit unit);

struct Progress {
  Strategy strategy;
  Size evaluations;
  double best_cost;
  Unit unit;
  double seconds_left;
  bool finished;
};

/// The result of an earlier search, under a name for the report.
struct Rival {
  std::string name;
  Ruletree tree;
};

struct SearchOptions {
  Strategy strategy = Strategy::Model;
  double budget_seconds = 60;
  /// A budget that does not depend on the clock.
  Size most_evaluations = std::numeric_limits<Size>::max();
  std::uint64_t seed = 0;
  /// Whether the stochastic strategies start from the model's favourites, or from random search
  /// points.
  bool guided = true;
  /// They join the final, and so the winner is no worse than they.
  std::vector<Rival> rivals{};
  /// Whether Ctrl-C only ends the search, and not the program.
  bool stoppable = true;
  std::function<void(const Progress&)> progress{};
};

struct Trial {
  Candidate candidate;
  double cost;
  /// When it was made, from the start of the search.
  double seconds;
  /// `default` for the untimed default, the strategy's name for the best that it found, and a
  /// rival's.
  std::vector<std::string> titles{};
};

/// A candidate that could not win because something is wrong with it.
struct Failure {
  std::string ruletree;
  std::string fault;
};

struct SearchResult {
  Strategy strategy;
  Unit unit;
  /// The finalists, best first, with their costs in the final.
  std::vector<Trial> finalists;
  /// The best of them that is not there as a rival alone.
  Ruletree own_best;
  /// One for each different code, in the order in which they were tried.
  std::vector<Trial> history;
  std::vector<Failure> failures;
  /// The search points that were tried, some of which may have had the same code, and those that
  /// there are.
  Size evaluations;
  double points;
  double seconds;
  bool interrupted;
  /// The compiler that the times hold for, if anything was timed.
  std::string compiler;

  [[nodiscard]] Ruletree winner() const { return finalists.front().candidate.tree(); }
};

/// Throws Unavailable if it has to time code and this machine cannot, and BadInput if the budget
/// is too small for an exhaustive search.
SearchResult search(const Problem& problem, const SearchOptions& options, DagCache& dags);

}  // namespace volute
