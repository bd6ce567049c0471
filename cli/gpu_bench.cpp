// `volute bench --target cuda`, which builds and runs a harness for each formula.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include "cli/commands.hpp"
#include "cli/generated.hpp"
#include "driver/choose.hpp"
#include "formula/error.hpp"
#include "runtime/toolchain/gpu.hpp"

namespace volute::cli {
namespace {

Json describe_run(const Generated& generated, const HarnessReport& run) {
  Json report = describe(generated);
  report.update({{"gpu", run.gpu},
                 {"error", run.verdict.error},
                 {"bound", run.verdict.bound},
                 {"passed", run.verdict.passed()}});
  if (!run.seconds || !run.copy_seconds) return report;
  report.update({{"batch", run.batch},
                 {"seconds", *run.seconds},
                 {"pooled_seconds", run.pooled_seconds.value()},
                 {"synchronised_seconds", run.synchronised_seconds.value()},
                 {"copy_seconds", *run.copy_seconds},
                 {"bandwidth_share", *run.copy_seconds / *run.seconds}});
  if (run.cufft_seconds)
    report.update(
        {{"cufft_seconds", *run.cufft_seconds}, {"ratio", *run.cufft_seconds / *run.seconds}});
  return report;
}

void print_run(const Generated& generated, const HarnessReport& run) {
  fmt::print("{}\n  {} against the reference evaluator: error {:.2e}, bound {:.2e}\n",
             title(generated), run.verdict.passed() ? "verified" : "FAILED", run.verdict.error,
             run.verdict.bound);
  if (!run.seconds || !run.copy_seconds) return;
  const auto time = [](double seconds) { return cost_text(seconds, Unit::Seconds); };
  fmt::print("  Volute {:>10}   for a batch of {} on {}, with the caller's scratch\n",
             time(*run.seconds), run.batch, run.gpu);
  fmt::print("         {:>10}   with scratch from its pool\n", time(run.pooled_seconds.value()));
  fmt::print("         {:>10}   the same, and the host waits after each call\n",
             time(run.synchronised_seconds.value()));
  fmt::print("  copy   {:>10}   Volute has {:.0f}% of its bandwidth\n", time(*run.copy_seconds),
             100 * *run.copy_seconds / *run.seconds);
  if (!run.cufft_seconds) return fmt::print("  cuFFT has no plan for this\n");
  fmt::print("  cuFFT  {:>10}\n  ratio  {:7.2f}      above 1 is faster than cuFFT\n",
             time(*run.cufft_seconds), *run.cufft_seconds / *run.seconds);
}

}  // namespace

ExitStatus bench_on_gpu(const Request& request) {
  if (request.misaligned) throw BadInput("--misaligned has no meaning on a GPU", "leave it out");
  const std::vector<Formula> formulas = formulas_of(request);
  Options options = request.options;
  options.harness = true;
  for (const Formula& formula : formulas) problem_for(formula, options);  // Bad input comes first.
  const Toolkit toolkit = Toolkit::find();
  Json results = Json::array();
  bool passed = true;
  for (const Formula& formula : formulas) {
    const Generated generated = generate_with_progress(formula, options);
    toolkit.require_room_for(generated.function());
    const Harness harness{generated.sources, generated.harness};
    const HarnessReport run = toolkit.run(std::span(&harness, 1), true).front();
    passed = passed && run.verdict.passed();
    std::fputs(run.failure.c_str(), stderr);
    if (request.json) {
      results.push_back(describe_run(generated, run));
    } else {
      print_run(generated, run);
      std::fflush(stdout);
    }
  }
  if (request.json) print_json({{"results", results}});
  return passed ? ExitStatus::Done : ExitStatus::ComparisonFailed;
}

}  // namespace volute::cli
