#include "search/cost/stopwatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>

#include "runtime/interruption.hpp"
#include "runtime/parallel.hpp"
#include "runtime/toolchain/process.hpp"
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
/// Each runner holds its tables, which may be large.
constexpr std::size_t most_kept = 12;

}  // namespace

Stopwatch::Stopwatch(const Problem& problem, std::uint64_t seed, DagCache& dags)
    : problem_(problem),
      dags_(dags),
      final_loader_(problem.route, problem.target),
      loader_(obstacle_to_machine_code() ? final_loader_
                                         : Loader(Route::MachineCode, problem.target)),
      judge_(problem.specification, problem.target.precision, Reference::Evaluator, seed),
      buffers_(problem.arrays, problem.target.precision) {
  buffers_.assign_input(judge_.input());
}

std::string Stopwatch::fault_of(const Callable& function, Route route) const {
  constexpr std::array faults{"", "its rounding error is past the bound", "it gives wrong results"};
  const auto judge = [&] {
    const Verdict verdict = judge_(function, {Placement::BeforeGuard});
    const bool near =
        verdict.error <= plainly_wrong * verdict.bound && verdict.excess <= plainly_wrong;
    return verdict.passed() ? 0 : verdict.well_behaved && near ? 1 : 2;
  };
  // A C compiler may miscompile, so its code runs in a child. For machine code, the fork would take
  // longer than making and timing it.
  const std::optional<int> fault =
      route == Route::MachineCode
          ? judge()
          : run_in_isolation(judge, static_cast<unsigned>(20 + problem_.data_bytes() / (1 << 20)),
                             problem_.checkpoint.action);
  return fault ? faults.at(*fault) : "it crashes or hangs";
}

std::vector<Reading> Stopwatch::prepare(std::span<const Candidate> candidates, const Loader& loader,
                                        Runners& runners) {
  std::vector<Reading> readings(candidates.size(), {never});
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (!runners.contains(candidates[i].fingerprint)) places.push_back(i);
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
      readings[place] = prepare(candidates.subspan(place, 1), loader, runners).front();
    return readings;
  }
  for (std::size_t i = 0; i < places.size(); ++i)
    runners.emplace(candidates[places[i]].fingerprint,
                    Runner{loaded[i], functions[i].work_bytes()});
  return readings;
}

void Stopwatch::check(std::span<const Candidate> candidates, Route route, Runners& runners,
                      std::vector<Reading>& readings) const {
  std::vector<std::pair<Runner*, Reading*>> unchecked;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const auto runner = runners.find(candidates[i].fingerprint);
    if (runner != runners.end() && !runner->second.is_right)
      unchecked.emplace_back(&runner->second, &readings[i]);
  }
  const auto judge = [&](std::size_t i) {
    problem_.checkpoint.pass();
    const auto [runner, reading] = unchecked[i];
    const std::string fault = fault_of(runner->function, route);
    if (!(runner->is_right = fault.empty())) *reading = {never, fault};
  };
  // A judge holds several copies of the data, in numbers of twice the size.
  if (route == Route::MachineCode && problem_.data_bytes() <= Size{1} << 20) {
    for_each_in_parallel(unchecked.size(), judge);
  } else {
    for (std::size_t i = 0; i < unchecked.size(); ++i) judge(i);
  }
  std::erase_if(runners, [](const auto& each) { return !each.second.is_right; });
}

void Stopwatch::time(std::span<const Candidate> candidates, Runners& runners,
                     std::vector<Reading>& readings, const Runner* pacer, double seconds) {
  std::vector<const Runner*> field;
  std::vector<std::pair<Runner*, Reading*>> timed;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const auto runner = runners.find(candidates[i].fingerprint);
    if (runner == runners.end()) continue;
    field.push_back(timed.emplace_back(&runner->second, &readings[i]).first);
  }
  if (field.empty()) return;
  if (pacer != nullptr) field.insert(field.end(), runs_of_pacer, pacer);

  for (const Runner* runner : field) {
    if (runner->work_bytes > work_bytes_)
      work_ = HostArray::scratch(work_bytes_ = runner->work_bytes);
  }
  std::vector<Contender> contenders;
  contenders.reserve(field.size());
  for (const Runner* runner : field)
    contenders.push_back(contender_for(runner->function, buffers_.pointers(), work_.data()));
  if (problem_.arrays.in_place) buffers_.assign_input(judge_.input());
  RaceLength length{least_rounds, seconds};
  if (seconds == 0) length.round_seconds = seconds_of_short_round;
  const std::vector<double> times = close_race(contenders, length, problem_.checkpoint.action);
  const double drift =
      pacer != nullptr
          ? pacer->seconds / *std::min_element(times.end() - runs_of_pacer, times.end())
          : 1;
  for (std::size_t i = 0; i < timed.size(); ++i)
    timed[i].first->seconds = timed[i].second->cost = times[i] * drift;
}

std::vector<Reading> Stopwatch::read(std::span<const Candidate> candidates) {
  const Route route = loader_.route();
  std::vector<Reading> readings = prepare(candidates, loader_, runners_);
  if (route == Route::Compiler) check(candidates, route, runners_, readings);
  // All later readings are scaled to the first, so that gets time too.
  const bool careful = route == Route::Compiler || !pacer_;
  time(candidates, runners_, readings, pacer_ ? &*pacer_ : nullptr,
       careful ? seconds_of_careful_reading * static_cast<double>(candidates.size()) : 0);
  // Machine code that is too slow to be kept cannot win, so no time is spent on checking it.
  keep_fastest();
  check(candidates, route, runners_, readings);
  if (!pacer_ && !runners_.empty()) pacer_ = runners_.begin()->second;
  return readings;
}

std::vector<Reading> Stopwatch::race(std::span<const Candidate> finalists, const Loader& loader,
                                     Runners& runners, double seconds) {
  std::vector<Reading> readings = prepare(finalists, loader, runners);
  check(finalists, loader.route(), runners, readings);
  time(finalists, runners, readings, nullptr, seconds);
  return readings;
}

std::vector<Reading> Stopwatch::confirm(std::span<const Candidate> finalists, double seconds) {
  return race(finalists, loader_, runners_, seconds);
}

std::vector<Reading> Stopwatch::confirm_as_delivered(std::span<const Candidate> finalists,
                                                     double seconds) {
  // Whoever has pressed Ctrl-C does not want to wait for a compiler.
  if (final_loader_.route() == loader_.route() || stop_requested())
    return confirm(finalists, seconds);
  Runners compiled;
  const std::vector<Reading> readings = race(finalists, final_loader_, compiled, seconds);
  return stop_requested() ? confirm(finalists, seconds) : readings;
}

double Stopwatch::seconds_to_deliver(std::span<const Candidate> finalists) const {
  // GCC's, for the header of the intrinsics and then for the code.
  constexpr double seconds_to_start = 0.3, seconds_per_instruction = 3e-4;
  if (final_loader_.route() == loader_.route()) return 0;
  double seconds = 0;
  for (const Candidate& each : finalists)
    seconds += seconds_per_instruction * static_cast<double>(each.instructions);
  return seconds_to_start +
         seconds / std::clamp<double>(std::thread::hardware_concurrency(), 1, count_of(finalists));
}

void Stopwatch::keep_fastest() {
  std::vector<double> times;
  for (const auto& [fingerprint, runner] : runners_) times.push_back(runner.seconds);
  if (times.size() <= most_kept) return;
  std::ranges::sort(times);
  std::erase_if(runners_,
                [&](const auto& each) { return each.second.seconds >= times[most_kept]; });
}

}  // namespace volute
