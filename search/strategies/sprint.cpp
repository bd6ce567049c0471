#include "search/strategies/sprint.hpp"

#include <array>
#include <set>

#include "formula/error.hpp"
#include "runtime/loader.hpp"
#include "search/cost/track.hpp"
#include "search/space/schedules.hpp"
#include "search/strategies/quick.hpp"

namespace volute {
namespace {

constexpr RaceLength short_race{5, 0, 20e-6};
/// So short a race cannot tell a smaller lead from luck.
constexpr double clear_lead = 0.98;
/// About what the quick planner's code takes to make and to race, for each real of the data.
constexpr double seconds_to_make = 1e-3, seconds_for_a_real = 3e-8;

class Sprint {
 public:
  Sprint(const Problem& problem, double budget_seconds, DagCache& dags)
      : problem_(problem),
        dags_(dags),
        end_(now() + budget_seconds),
        loader_(Route::MachineCode, problem.target),
        leader_(quick_plan(problem)),
        seconds_for_each_(seconds_to_make +
                          seconds_for_a_real * static_cast<double>(problem.arrays.in.length +
                                                                   problem.arrays.out.length)) {}

  SprintResult run() {
    if (!has_time_for(3) || loader_.route() != Route::MachineCode) return {leader_.tree()};
    // Zeros take as long as any other numbers, and stay what they are in place.
    const std::vector<Real> zeros(problem_.arrays.in.arrays() * problem_.arrays.in.length);
    Track track(problem_, zeros, 0);
    challenge(leader_, track);
    for (const bool short_code : {true, false}) {
      for (const Schedule& schedule : starting_schedules(problem_)) {
        if (has_time_for(2)) challenge(quick_plan(problem_, schedule, short_code), track);
      }
    }
    // Round and round the variations, until none of them wins.
    for (std::size_t next = 0, losses = 0; has_time_for(2); ++next) {
      const std::vector<Schedule> others = variations(leader_.schedule, problem_);
      if (losses >= others.size()) break;
      const Schedule& other = others[next % others.size()];
      // All of a tile would be unrolled.
      const bool is_huge = other.has(Parameter::Registers) && other.has(Parameter::Tiled);
      losses = !is_huge && challenge({leader_.structure, other}, track) ? 0 : losses + 1;
    }
    return {leader_.tree(), seconds_};
  }

 private:
  [[nodiscard]] bool has_time_for(double candidates) const {
    return now() + candidates * seconds_for_each_ < end_;
  }

  /// Nothing if its code has been raced, or has a drawback that no clock shows.
  std::optional<Runner> runner_for(const SearchPoint& point) try {
    const auto code =
        std::make_shared<const Code>(draft(point.tree(), problem_.arrays, problem_.target, dags_));
    const Candidate candidate = assess(point, problem_, code);
    if (!raced_.insert(candidate.fingerprint).second ||
        (runner_ && (!candidate.is_feasible() || candidate.wastes_memory)))
      return std::nullopt;
    const Function function{
        "candidate", problem_.specification, "", {{code_of(candidate, problem_, dags_)}}};
    return Runner{loader_.load(function), function.work_bytes()};
  } catch (const BadInput&) {
    return std::nullopt;  // It is past a limit that other search points keep to.
  }

  /// Whether it takes the lead.
  bool challenge(const SearchPoint& point, Track& track) {
    if (!tried_.insert(to_string(point.tree())).second) return false;
    const double start = now();
    std::optional<Runner> challenger = runner_for(point);
    if (!challenger) return false;
    bool wins = !runner_;
    // A challenger has to win twice.
    for (int heat = 0; runner_ && heat < 2 && (heat == 0 || wins); ++heat) {
      const std::vector<double> times =
          track.race(std::array<const Runner*, 2>{&*runner_, &*challenger}, short_race);
      wins = times[1] < clear_lead * times[0];
      seconds_ = times[wins ? 1 : 0];
    }
    if (wins) {
      leader_ = point;
      runner_ = std::move(challenger);
    }
    seconds_for_each_ = (seconds_for_each_ + now() - start) / 2;
    return wins;
  }

  const Problem& problem_;
  DagCache& dags_;
  double end_;
  Loader loader_;
  SearchPoint leader_;
  std::optional<Runner> runner_;
  std::optional<double> seconds_;

  double seconds_for_each_;
  std::set<std::string> tried_;
  std::set<std::size_t> raced_;
};

}  // namespace

SprintResult sprint(const Problem& problem, double budget_seconds, DagCache& dags) {
  return Sprint(problem, budget_seconds, dags).run();
}

}  // namespace volute
