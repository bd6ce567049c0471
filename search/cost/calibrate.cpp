#include "search/cost/calibrate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formula/error.hpp"
#include "formula/text/parse.hpp"
#include "runtime/verify/timing.hpp"
#include "search/strategies/trials.hpp"

namespace volute {
namespace {

/// Between them they use every feature: codelets in registers, shuffles, index tables, strides that
/// conflict, and data for each level of the cache. The first few alone cover most of that.
constexpr std::array subjects{
    "DFT(2048)",   "DFT(48)",    "DFT(2^14)",          "RDFT(720)", "DFT(331)",
    "DFT(512)",    "DCT2(256)",  "DFT(2^17)",          "DFT(600)",  "DFT(128)",
    "IRDFT(2048)", "DFT(8192)",  "DFT([32, 128])",     "DCT4(64)",  "DFT(2^15)",
    "DFT(1280)",   "RDFT(2^13)", "DFT(16) (x) I(128)", "DFT(2^19)", "RDFT(96)"};

/// A series needs about this long to hold enough different code.
constexpr double least_seconds_for_each = 4;
constexpr double least_budget = 10;
/// On a slow or busy machine a series takes more than its share of the time to get so many timings,
/// and there are fewer series.
constexpr Size least_timings_for_each = 13;

/// Tries the model's favourites in turn with mutations of them.
void sample(Trials& trials, double end_of_share) {
  constexpr std::size_t half_batch = 6;
  const std::vector<SearchPoint> favourites = trials.favourites();
  const auto wants_more = [&] {
    return now() < end_of_share || count_of(trials.history()) < least_timings_for_each;
  };
  for (std::size_t first = 1; trials.goes_on() && wants_more(); first += half_batch) {
    std::vector<SearchPoint> points = trials.collect(
        half_batch, [&] { return trials.breeder().mutation(trials.dice().among(favourites)); });
    for (std::size_t i = first; i < std::min(first + half_batch, favourites.size()); ++i)
      points.push_back(favourites[i]);
    if (points.empty()) return;
    trials.try_out(points);
  }
}

}  // namespace

Calibration calibration_from(const std::vector<Series>& all) {
  Size timings = 0, compared = 0;
  for (const Series& series : all) {
    timings += count_of(series);
    compared += series.size() > 1 ? 1 : 0;
  }
  const Size weights = count_of(all_features());
  if (count_ratios(all) < weights || compared < 2) {
    throw Unavailable(
        fmt::format("too few timings for a calibration: {} of {} formula{}, where it needs two "
                    "formulas or more, and {} timings besides the first of each",
                    timings, all.size(), all.size() == 1 ? "" : "s", weights),
        "give it a larger --budget, or run it when the machine is quiet");
  }
  const Profile built_in = built_in_profile();
  return {fit(all, built_in), timings, accuracy_of(all, std::vector(all.size(), built_in)),
          accuracy_of(all, held_out_fits(all, built_in))};
}

Calibration calibrate(const Isa& isa, double budget_seconds, std::uint64_t seed,
                      const std::function<void(Size, double)>& progress) {
  if (!std::isfinite(budget_seconds) || budget_seconds < least_budget)
    throw BadInput("the budget is too small for a calibration", "give it at least 10 seconds");
  const double deadline = now() + budget_seconds;
  const auto count = static_cast<std::size_t>(
      std::clamp<double>(budget_seconds / least_seconds_for_each, 1, subjects.size()));
  DagCache dags;
  std::vector<Series> all;
  std::string compiler;
  Size timings = 0;
  for (std::size_t i = 0; i < count && now() < deadline; ++i) {
    Problem problem({parse_formula(subjects.at(i))},
                    {&isa, i % 2 == 0 ? Precision::F64 : Precision::F32});
    problem.route = Route::MachineCode;
    const SearchOptions options{
        .strategy = Strategy::Random, .budget_seconds = deadline - now(), .seed = seed};
    const double end_of_share = now() + options.budget_seconds / static_cast<double>(count - i);
    Trials trials(problem, options, dags);
    sample(trials, end_of_share);
    Series& series = all.emplace_back();
    for (const Trial& trial : trials.history())
      series.push_back({trial.candidate.workload, trial.cost});
    timings += count_of(series);
    compiler = trials.compiler();
    if (progress) progress(timings, std::max(0.0, deadline - now()));
  }
  Calibration result = calibration_from(all);
  result.compiler = compiler;
  return result;
}

}  // namespace volute
