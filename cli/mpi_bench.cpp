// `volute bench --target mpi`, which builds a program for each formula and starts its ranks.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "cli/commands.hpp"
#include "cli/generated.hpp"
#include "driver/mpi_check.hpp"
#include "formula/error.hpp"

namespace volute::cli {
namespace {

Json describe_times(const Generated& generated, const RankTimes& times) {
  Json report{{"seconds", times.seconds},
              {"gflops", nominal_operations(generated) / times.seconds / 1e9},
              {"cores", std::thread::hardware_concurrency()}};
  if (times.fftw_seconds)
    report.update(
        {{"fftw_seconds", *times.fftw_seconds}, {"ratio", *times.fftw_seconds / times.seconds}});
  return report;
}

void print_rank_times(const Generated& generated, const RankTimes& times) {
  const auto line = [&](std::string_view label, double seconds) {
    fmt::print("  {:<8} {:>10} {:7.1f} GFLOP/s\n", label, cost_text(seconds, Unit::Seconds),
               nominal_operations(generated) / seconds / 1e9);
  };
  line("Volute", times.seconds);
  if (!times.fftw_seconds) return fmt::print("  FFTW-MPI has no plan for this\n");
  line("FFTW-MPI", *times.fftw_seconds);
  fmt::print("  ratio    {:7.2f}    above 1 is faster than FFTW-MPI\n",
             *times.fftw_seconds / times.seconds);
}

}  // namespace

ExitStatus bench_on_ranks(const Request& request) {
  if (request.misaligned) throw BadInput("--misaligned has no meaning with MPI", "leave it out");
  const Options& options = request.options;
  const std::vector<Formula> formulas = formulas_of(request, options.most_values());
  for (const Formula& formula : formulas) check_mpi_check(formula, options);
  if (const Size workers = options.ranks.value_or(default_ranks) * options.threads,
      cores = std::thread::hardware_concurrency();
      workers > cores && cores > 0)
    fmt::print(stderr, "note: this machine has {} cores, so its times say little about {} {}\n",
               cores, workers, options.threads > 1 ? "threads" : "ranks");
  Json results = Json::array();
  bool passed = true;
  for (const Formula& formula : formulas) {
    const MpiChecker checker(formula, options);
    const Generated generated = generate_with_progress(formula, options);
    const Verification verification = checker.verify(generated);
    results.push_back(describe(generated, verification));
    if (!request.json) fmt::print("{}\n  {}\n", title(generated), verdict_text(verification));
    std::fflush(stdout);
    passed = passed && verification.verdict.passed();
    if (!verification.verdict.passed()) continue;
    const RankTimes times = checker.bench(generated);
    results.back().update(describe_times(generated, times));
    if (!request.json) print_rank_times(generated, times);
  }
  if (request.json) print_json({{"results", results}});
  return passed ? ExitStatus::Done : ExitStatus::ComparisonFailed;
}

}  // namespace volute::cli
