#include <fmt/format.h>

#include <cstdio>
#include <nlohmann/json.hpp>
#include <utility>

#include "cli/commands.hpp"
#include "cli/generated.hpp"
#include "cli/report.hpp"
#include "formula/print.hpp"
#include "library/check.hpp"
#include "library/gpu_check.hpp"
#include "runtime/files.hpp"

namespace volute::cli {
namespace {

using cli::describe;

Json describe(const Generated& generated, const Verification& verification) {
  Json report = describe(generated);
  report["reference"] = verification.reference == Reference::Fftw ? "fftw" : "evaluator";
  report["error"] = verification.verdict.error;
  report["bound"] = verification.verdict.bound;
  report["passed"] = verification.verdict.passed();
  if (!generated.target.is_gpu()) return report;
  report["ran_on"] = verification.gpu.empty() ? "shim" : "gpu";
  report["batch"] = verification.batch;
  if (!verification.gpu.empty()) report["gpu"] = verification.gpu;
  return report;
}

std::string verdict_text(const Verification& verification) {
  const Verdict& verdict = verification.verdict;
  if (!verdict.well_behaved)
    return "FAILED: a call gave an error, or changed its input or the gaps of its output";
  return fmt::format("{} against {}: error {:.2e}, bound {:.2e}",
                     verdict.passed() ? "verified" : "FAILED",
                     verification.reference == Reference::Fftw ? "FFTW" : "the reference evaluator",
                     verdict.error, verdict.bound);
}

Json describe(const Generated& generated, const Benchmark& benchmark) {
  Json report = describe(generated, benchmark.verification);
  if (!benchmark.seconds) return report;
  report["seconds"] = *benchmark.seconds;
  report["gflops"] = nominal_operations(generated) / *benchmark.seconds / 1e9;
  if (benchmark.one_thread_seconds)
    report["speed_up"] = *benchmark.one_thread_seconds / *benchmark.seconds;
  if (!benchmark.fftw_seconds) return report;
  report["fftw_formula"] = to_string(benchmark.peer.value());
  report["fftw_seconds"] = *benchmark.fftw_seconds;
  report["ratio"] = *benchmark.fftw_seconds / *benchmark.seconds;
  return report;
}

void print(const Generated& generated, const Benchmark& benchmark) {
  fmt::print("{}\n  {}\n", title(generated), verdict_text(benchmark.verification));
  if (!benchmark.seconds) return;
  const auto speed = [&](double seconds) {
    return fmt::format("{:>10} {:7.1f} GFLOP/s", cost_text(seconds, Unit::Seconds),
                       nominal_operations(generated) / seconds / 1e9);
  };
  fmt::print("  Volute {}   {:.0f}% of the operations in vectors\n", speed(*benchmark.seconds),
             100 * vector_share(generated.operations));
  if (const std::optional<double> alone = benchmark.one_thread_seconds)
    fmt::print("  alone  {}   the threads are {:.2f} times as fast as one\n", speed(*alone),
               *alone / *benchmark.seconds);
  if (!benchmark.fftw_seconds) return fmt::print("  FFTW has no plan for this\n");
  const Formula& peer = benchmark.peer.value();
  fmt::print("  FFTW   {}{}\n  ratio  {:7.2f}    above 1 is faster than FFTW\n",
             speed(*benchmark.fftw_seconds),
             same(peer, generated.specification.formula) ? "" : "   for " + brief(peer),
             *benchmark.fftw_seconds / *benchmark.seconds);
}

template <class AnyChecker>
ExitStatus verify_with(const AnyChecker& checker, const Formula& formula, const Request& request) {
  const Generated generated = generate_with_progress(formula, request.options);
  if (generated.isas != generated.target.isa->name)
    fmt::print(stderr, "note: of {}, only {} is checked: this processor picks it\n", generated.isas,
               generated.target.isa->name);
  const Verification verification = checker.verify(generated);
  if (request.json) {
    print_json(describe(generated, verification));
  } else {
    fmt::print("{}: {}\n", title(generated), verdict_text(verification));
    if (generated.target.is_gpu())
      fmt::print("  a batch of {} ran on {}\n", verification.batch,
                 verification.gpu.empty()
                     ? "the CPU shim, in several orders of threads, because there is no GPU"
                     : "the GPU " + verification.gpu);
  }
  return verification.verdict.passed() ? ExitStatus::Done : ExitStatus::ComparisonFailed;
}

}  // namespace

ExitStatus gen(const Request& request) {
  const Formula formula = formulas_of(request).front();
  require_writable(request.folder);
  const Generated generated = generate_with_progress(formula, request.options);
  std::vector<std::string> files;
  for (const std::filesystem::path& file : save(generated, request.folder))
    files.push_back(file.string());
  if (request.json) {
    Json report = describe(generated);
    report["files"] = files;
    print_json(report);
  } else {
    const OperationCount& ops = generated.operations;
    fmt::print(
        "{}\n  wrote {}{}{}\n  {} additions, {} multiplications, {} fused multiply-adds\n"
        "  {} bytes of tables, {} bytes of scratch{}\n",
        title(generated), fmt::join(files.begin(), files.end() - 1, ", "),
        files.size() > 1 ? " and " : "", files.back(), ops.add, ops.mul, ops.fma,
        generated.table_bytes, generated.work_bytes,
        generated.target.is_gpu() ? " for one transform" : "");
  }
  return ExitStatus::Done;
}

ExitStatus verify(const Request& request) {
  const Formula formula = formulas_of(request).front();
  if (request.options.target == Backend::Cuda)
    return verify_with(GpuChecker(formula, request.options), formula, request);
  return verify_with(Checker(formula, request.options, Checker::Purpose::Verify), formula, request);
}

ExitStatus bench(const Request& request) {
  if (request.options.target == Backend::Cuda) return bench_on_gpu(request);
  const std::vector<Formula> formulas = formulas_of(request);
  std::vector<Checker> checkers;
  checkers.reserve(formulas.size());
  for (const Formula& formula : formulas)
    checkers.emplace_back(formula, request.options, Checker::Purpose::Bench);

  Json results = Json::array();
  bool passed = true;
  for (std::size_t i = 0; i < formulas.size(); ++i) {
    const Generated generated = generate_with_progress(formulas[i], request.options);
    std::optional<Generated> one_thread;
    if (Options options = request.options;
        std::exchange(options.threads, 1) > 1 && generated.threads > 1)
      one_thread = generate_with_progress(formulas[i], options);
    const Benchmark benchmark = checkers[i].bench(generated, one_thread);
    passed = passed && benchmark.verification.verdict.passed();
    if (request.json) {
      results.push_back(describe(generated, benchmark));
    } else {
      print(generated, benchmark);
      std::fflush(stdout);
    }
  }
  if (request.json) print_json({{"results", results}});
  return passed ? ExitStatus::Done : ExitStatus::ComparisonFailed;
}

}  // namespace volute::cli
