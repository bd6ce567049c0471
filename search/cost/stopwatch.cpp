#include "search/cost/stopwatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <thread>

#include "os/processes.hpp"
#include "runtime/interruption.hpp"
#include "runtime/parallel.hpp"
#include "runtime/verify/timing.hpp"

namespace volute {
namespace {

constexpr int least_rounds = 7;
/// A reading is brief, because the semifinal looks at the best again.
constexpr double seconds_of_short_round = 25e-6;
/// Its error is that of all in the race, so it runs more than once in a round.
constexpr int runs_of_pacer = 2;
/// Beside a compiler's time, so long a race costs nothing.
constexpr double seconds_of_careful_reading = 0.03;
/// An error of this many times the bound is not one of rounding.
constexpr double plainly_wrong = 16;
/// A check is in numbers of twice the precision, and takes as long as a hundred runs or more.
constexpr double seconds_to_check_a_byte = 4e-8, seconds_of_cheap_check = 0.01;
/// Each entrant holds its tables, which may be large.
constexpr std::size_t most_kept = 12;
/// Long arrays have so many pages that their placement evens out.
constexpr Size most_tracks = 5, bytes_of_all_tracks = Size{32} << 20;

}  // namespace

Stopwatch::Stopwatch(const Problem& problem, std::uint64_t seed, DagCache& dags)
    : problem_(problem),
      dags_(dags),
      final_loader_(problem.route, problem.target),
      loader_(obstacle_to_machine_code(problem.target)
                  ? final_loader_
                  : Loader(Route::MachineCode, problem.target)),
      judge_(problem.specification, problem.target.precision, Reference::Evaluator, seed) {
  const auto reals_of = [](const ArrayMap& side) { return side.arrays() * side.length; };
  const Size bytes = std::max(reals_of(problem.arrays.in), reals_of(problem.arrays.out)) *
                     bytes_of(problem.target.precision);
  const Size tracks = std::clamp<Size>(bytes_of_all_tracks / bytes, 1, most_tracks);
  for (Size i = 0; i < tracks; ++i) tracks_.emplace_back(problem_, judge_.input(), i);
}

std::string Stopwatch::fault_of(const Entrant& entrant, Route route) const {
  constexpr std::array faults{"", "its rounding error is past the bound", "it gives wrong results"};
  const auto judge = [&] {
    const Verdict verdict =
        judge_(entrant.runner.function, entrant.error, {Placement::BeforeGuard});
    const bool near =
        verdict.error <= plainly_wrong * verdict.bound && verdict.excess <= plainly_wrong;
    return verdict.passed() ? 0 : verdict.well_behaved && near ? 1 : 2;
  };
  // A C compiler may miscompile, so its code runs in a child. For machine code, the fork would take
  // longer than making and timing it.
  const std::optional<int> fault =
      route == Route::MachineCode
          ? judge()
          : os::run_in_isolation(judge,
                                 static_cast<unsigned>(20 + problem_.data_bytes() / (1 << 20)),
                                 problem_.checkpoint.action);
  return fault ? faults.at(*fault) : "it crashes or hangs";
}

std::vector<Reading> Stopwatch::prepare(std::span<const Candidate> candidates, const Loader& loader,
                                        Entrants& entrants) {
  std::vector<Reading> readings(candidates.size(), {never});
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (!entrants.contains(candidates[i].fingerprint)) places.push_back(i);
  }
  if (places.empty()) return readings;
  std::vector<Function> functions(places.size(), {"", problem_.specification});
  for_each_in_parallel(places.size(), [&](std::size_t i) {
    functions[i].name = fmt::format("candidate{}", i);
    functions[i].variants.push_back({code_of(candidates[places[i]], problem_, dags_)});
  });

  std::vector<Callable> loaded;
  try {
    loaded = loader.load(functions, problem_.checkpoint.action);
  } catch (const std::logic_error& error) {
    // Ctrl-C reaches the compiler too. Otherwise each is tried alone, to find the one at fault.
    if (stop_requested()) return readings;
    if (candidates.size() == 1) return {{never, error.what()}};
    for (const std::size_t place : places)
      readings[place] = prepare(candidates.subspan(place, 1), loader, entrants).front();
    return readings;
  }
  for (std::size_t i = 0; i < places.size(); ++i)
    entrants.emplace(candidates[places[i]].fingerprint,
                     Entrant{{loaded[i], functions[i].work_bytes()}, candidates[places[i]].error});
  return readings;
}

void Stopwatch::check(std::span<const Candidate> candidates, Route route, Entrants& entrants,
                      std::vector<Reading>& readings) const {
  std::vector<std::pair<Entrant*, Reading*>> unchecked;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const auto entrant = entrants.find(candidates[i].fingerprint);
    if (entrant != entrants.end() && !entrant->second.is_right)
      unchecked.emplace_back(&entrant->second, &readings[i]);
  }
  const auto judge = [&](std::size_t i) {
    problem_.checkpoint.pass();
    const auto [entrant, reading] = unchecked[i];
    const std::string fault = fault_of(*entrant, route);
    if (!(entrant->is_right = fault.empty())) *reading = {never, fault};
  };
  // A judge holds several copies of the data, in numbers of twice the size.
  if (route == Route::MachineCode && problem_.data_bytes() <= Size{1} << 20) {
    for_each_in_parallel(unchecked.size(), judge);
  } else {
    for (std::size_t i = 0; i < unchecked.size(); ++i) judge(i);
  }
  std::erase_if(entrants, [](const auto& each) { return !each.second.is_right; });
}

void Stopwatch::time(std::span<const Candidate> candidates, Entrants& entrants,
                     std::vector<Reading>& readings, const Entrant* pacer, std::span<Track> tracks,
                     double seconds) {
  std::vector<const Runner*> field;
  std::vector<std::pair<Entrant*, Reading*>> timed;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const auto entrant = entrants.find(candidates[i].fingerprint);
    if (entrant == entrants.end()) continue;
    timed.emplace_back(&entrant->second, &readings[i]);
    field.push_back(&entrant->second.runner);
  }
  if (field.empty()) return;
  if (pacer != nullptr) field.insert(field.end(), runs_of_pacer, &pacer->runner);

  const double share = 1 / static_cast<double>(tracks.size());
  RaceLength length{least_rounds, seconds * share};
  if (seconds == 0) length.round_seconds = seconds_of_short_round;
  std::vector<double> times(field.size(), 1);
  for (Track& track : tracks) {
    const std::vector<double> heat = track.race(field, length);
    for (std::size_t i = 0; i < times.size(); ++i) times[i] *= std::pow(heat[i], share);
  }
  const double drift =
      pacer != nullptr
          ? pacer->seconds / *std::min_element(times.end() - runs_of_pacer, times.end())
          : 1;
  for (std::size_t i = 0; i < timed.size(); ++i)
    timed[i].first->seconds = timed[i].second->cost = times[i] * drift;
}

std::vector<Reading> Stopwatch::read(std::span<const Candidate> candidates) {
  const Route route = loader_.route();
  std::vector<Reading> readings = prepare(candidates, loader_, entrants_);
  if (route == Route::Compiler) check(candidates, route, entrants_, readings);
  // All later readings are scaled to the first, so that gets time too.
  const bool careful = route == Route::Compiler || !pacer_;
  time(candidates, entrants_, readings, pacer_ ? &*pacer_ : nullptr, std::span(tracks_).first(1),
       careful ? seconds_of_careful_reading * static_cast<double>(candidates.size()) : 0);
  // Machine code that is too slow to be kept cannot win, so no time is spent on checking it.
  keep_fastest();
  if (checks_early()) check(candidates, route, entrants_, readings);
  if (!pacer_ && !entrants_.empty()) pacer_ = entrants_.begin()->second;
  return readings;
}

std::vector<Reading> Stopwatch::race(std::span<const Candidate> finalists, const Loader& loader,
                                     Entrants& entrants, double seconds) {
  std::vector<Reading> readings = prepare(finalists, loader, entrants);
  check(finalists, loader.route(), entrants, readings);
  time(finalists, entrants, readings, nullptr, tracks_, seconds);
  return readings;
}

std::vector<Reading> Stopwatch::confirm(std::span<const Candidate> finalists, double seconds) {
  std::vector<Reading> readings = prepare(finalists, loader_, entrants_);
  if (checks_early()) check(finalists, loader_.route(), entrants_, readings);
  time(finalists, entrants_, readings, nullptr, tracks_, seconds);
  return readings;
}

std::vector<Reading> Stopwatch::confirm_as_delivered(std::span<const Candidate> finalists,
                                                     double seconds) {
  // Whoever has pressed Ctrl-C does not want to wait for a compiler.
  if (final_loader_.route() == loader_.route() || stop_requested())
    return race(finalists, loader_, entrants_, seconds);
  Entrants compiled;
  const std::vector<Reading> readings = race(finalists, final_loader_, compiled, seconds);
  return stop_requested() ? race(finalists, loader_, entrants_, seconds) : readings;
}

double Stopwatch::seconds_to_deliver(std::span<const Candidate> finalists) const {
  // GCC's, for the header of the intrinsics and then for the code.
  constexpr double seconds_to_start = 0.3, seconds_per_instruction = 3e-4;
  const double checks = seconds_to_check() * static_cast<double>(finalists.size());
  if (final_loader_.route() == loader_.route()) return checks_early() ? 0 : checks;
  double seconds = 0;
  for (const Candidate& each : finalists)
    seconds += seconds_per_instruction * static_cast<double>(each.instructions);
  return checks + seconds_to_start +
         seconds / std::clamp<double>(std::thread::hardware_concurrency(), 1, count_of(finalists));
}

double Stopwatch::seconds_to_check() const {
  return seconds_to_check_a_byte * static_cast<double>(problem_.data_bytes());
}

bool Stopwatch::checks_early() const {
  return loader_.route() == Route::Compiler || seconds_to_check() <= seconds_of_cheap_check;
}

void Stopwatch::keep_fastest() {
  std::vector<double> times;
  for (const auto& [fingerprint, entrant] : entrants_) times.push_back(entrant.seconds);
  if (times.size() <= most_kept) return;
  std::ranges::sort(times);
  std::erase_if(entrants_,
                [&](const auto& each) { return each.second.seconds >= times[most_kept]; });
}

}  // namespace volute
