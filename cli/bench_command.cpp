// `volute bench`, on the processor.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/generated.hpp"
#include "driver/check.hpp"
#include "driver/factor_by_factor.hpp"
#include "driver/wasm_check.hpp"
#include "formula/text/print.hpp"

namespace volute::cli {
namespace {

/// How a time other than the code's own is reported.
struct Comparison {
  Entrant entrant;
  const char* field;
  std::string_view label;
  /// {} is that time divided by the code's.
  std::string_view remark;
};

constexpr std::array comparisons{
    Comparison{Entrant::Compiled, "compiled_seconds", "C",
               "the machine code is {:.2f} times as fast as the compiled C"},
    Comparison{Entrant::OneThread, "one_thread_seconds", "alone",
               "the threads are {:.2f} times as fast as one"},
    Comparison{Entrant::Untimed, "untimed_seconds", "model", "the code is {:.2f} times as fast"},
    Comparison{Entrant::Floats, "f32_seconds", "f32", "the code is {:.2f} times as fast"},
    Comparison{Entrant::Scalar, "scalar_seconds", "scalar", "the code is {:.2f} times as fast"},
    Comparison{Entrant::Factors, "factors_seconds", "apart",
               "the code is {:.2f} times as fast as its factors in turn"},
    Comparison{Entrant::Transforms, "transforms_seconds", "bare",
               "the code is {:.2f} times as fast as its transforms alone"},
    Comparison{Entrant::Mkl, "mkl_seconds", "MKL", "the code is {:.2f} times as fast"},
    Comparison{Entrant::Ipp, "ipp_seconds", "IPP", "the code is {:.2f} times as fast"},
};

std::string_view label_of(Entrant entrant) {
  return std::ranges::find(comparisons, entrant, &Comparison::entrant)->label;
}

std::map<Entrant, Generated> alternatives_to(const Generated& generated, const Options& options) {
  const Formula& formula = generated.specification.formula;
  std::map<Entrant, Generated> alternatives;
  if (generated.threads > 1) {
    Options alone = options;
    alone.threads = 1;
    alternatives.emplace(Entrant::OneThread, generate_with_progress(formula, alone));
  }
  if (options.search.value_or(Strategy::Model) != Strategy::Model) {
    Options untimed = options;
    untimed.search.reset();
    untimed.wisdom.reset();
    untimed.earlier_winner = nullptr;
    alternatives.emplace(Entrant::Untimed, generate(formula, untimed));
  }
  if (generated.target.is_fixed_point()) {
    Options floats = options;
    floats.precision = Precision::F32;
    floats.shift = std::nullopt;
    floats.ruletree = std::nullopt;
    floats.schedule = {};
    floats.layout.in_type = floats.layout.out_type = std::nullopt;
    alternatives.emplace(Entrant::Floats, generate_with_progress(formula, floats));
  }
  return alternatives;
}

Json report_of(const Generated& generated, const Benchmark& benchmark) {
  Json report = describe(generated, benchmark.verification);
  const std::map<Entrant, double>& times = benchmark.seconds;
  if (times.empty()) return report;
  const double seconds = times.at(Entrant::Work);
  const Arrays arrays = generated.specification.arrays();
  report["seconds"] = seconds;
  report["plain_seconds"] = times.at(Entrant::Plain);
  report["gflops"] = nominal_operations(generated) / seconds / 1e9;
  report["data_bytes"] =
      arrays.in.transforms() *
      (arrays.in.reals() * bytes_of(arrays.in.type.value_or(generated.target.precision)) +
       arrays.out.reals() * bytes_of(arrays.out.type.value_or(generated.target.precision)));
  for (const Comparison& each : comparisons) {
    if (times.contains(each.entrant)) report[each.field] = times.at(each.entrant);
  }
  for (const auto& [entrant, path] : benchmark.code_paths)
    report["code_paths"][std::string(label_of(entrant))] = path;
  if (times.contains(Entrant::OneThread))
    report["speed_up"] = times.at(Entrant::OneThread) / seconds;
  if (!times.contains(Entrant::Fftw)) return report;
  report["fftw_formula"] = to_string(benchmark.peer.value());
  report["fftw_seconds"] = times.at(Entrant::Fftw);
  report["ratio"] = times.at(Entrant::Fftw) / seconds;
  return report;
}

void print_times(const Generated& generated, const Benchmark& benchmark, bool misaligned) {
  fmt::print("{}{}\n  {}\n", title(generated), misaligned ? ", misaligned" : "",
             verdict_text(benchmark.verification));
  const std::map<Entrant, double>& times = benchmark.seconds;
  if (times.empty()) return;
  const auto line = [&](std::string_view label, Entrant entrant, const std::string& remark) {
    fmt::print("  {:<6} {:>10} {:7.1f} GFLOP/s{}{}\n", label,
               cost_text(times.at(entrant), Unit::Seconds),
               nominal_operations(generated) / times.at(entrant) / 1e9, remark.empty() ? "" : "   ",
               remark);
  };
  const auto ratio = [&](Entrant entrant) { return times.at(entrant) / times.at(Entrant::Work); };
  line("Volute", Entrant::Work,
       fmt::format("{:.0f}% of the operations in vectors",
                   100 * vector_share(generated.operations)));
  for (const Comparison& each : comparisons) {
    if (times.contains(each.entrant))
      line(each.label, each.entrant, fmt::format(fmt::runtime(each.remark), ratio(each.entrant)));
  }
  if (times.contains(Entrant::Scalar)) return;
  if (!times.contains(Entrant::Fftw)) return fmt::print("  FFTW has no plan for this\n");
  const Formula& peer = benchmark.peer.value();
  line("FFTW", Entrant::Fftw,
       same(peer, generated.specification.formula) ? "" : "for " + brief(peer));
  fmt::print("  ratio  {:7.2f}    above 1 is faster than FFTW\n", ratio(Entrant::Fftw));
}

/// Times the code for one formula.
using Bench = std::function<Benchmark(const Generated&)>;

/// Throws Unavailable at once if this machine lacks anything for that.
Bench bench_for(const Formula& formula, const Request& request) {
  const Options& options = request.options;
  const Placement placement = request.misaligned ? Placement::Misaligned : Placement::Aligned;
  if (is_for_wasm(options)) {
    Options scalar = options;
    scalar.isa = "scalar";
    scalar.ruletree = std::nullopt;
    scalar.schedule = {};
    return [=, checker = WasmChecker(formula, options)](const Generated& generated) {
      return checker.bench(generated, generate(formula, scalar), placement);
    };
  }
  const Checker checker(formula, with_reporting(options, formula), Checker::Purpose::Bench);
  return [=](const Generated& generated) {
    return checker.bench(generated, alternatives_to(generated, options),
                         generate_factors(formula, options), placement);
  };
}

}  // namespace

ExitStatus bench(const Request& request) {
  if (request.options.target == Backend::Cuda) return bench_on_gpu(request);
  if (request.options.target == Backend::Mpi) return bench_on_ranks(request);
  const std::vector<Formula> formulas = formulas_of(request);
  std::vector<Bench> benches;
  benches.reserve(formulas.size());
  for (const Formula& formula : formulas) benches.push_back(bench_for(formula, request));

  Json results = Json::array();
  bool passed = true;
  for (std::size_t i = 0; i < formulas.size(); ++i) {
    const Generated generated = generate_with_progress(formulas[i], request.options);
    const Benchmark benchmark = benches[i](generated);
    for (const Entrant peer : benchmark.disagreeing)
      fmt::print(stderr, "note: {} gives another result, so it is not timed\n", label_of(peer));
    passed = passed && benchmark.verification.verdict.passed();
    if (request.json) {
      results.push_back(report_of(generated, benchmark));
      results.back()["misaligned"] = request.misaligned;
    } else {
      print_times(generated, benchmark, request.misaligned);
      std::fflush(stdout);
    }
  }
  if (request.json) print_json({{"results", results}});
  return passed ? ExitStatus::Done : ExitStatus::ComparisonFailed;
}

}  // namespace volute::cli
