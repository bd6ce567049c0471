#include "driver/wasm_check.hpp"

#include <algorithm>
#include <limits>

#include "driver/choose.hpp"
#include "formula/error.hpp"
#include "runtime/peers/fftw.hpp"

namespace volute {
namespace {

WasmTools tools_for(const Options& options) {
  if (options.route == Route::MachineCode)
    throw BadInput("--jit is not for --isa wasm: Clang builds the code", "leave --jit out");
  return WasmTools::find();
}

Verdict verdict_on(const Generated& generated, const WasmModule& module, const Judge& judge) {
  return judge([&](const std::vector<void*>& pointers) { return module.call(0, pointers); },
               stated_error(generated));
}

}  // namespace

bool is_for_wasm(const Options& options) {
  return options.target == Backend::Cpu &&
         target_on_host(options).isa->architecture == Architecture::Wasm;
}

WasmChecker::WasmChecker(const Formula& formula, const Options& options)
    : tools_(tools_for(options)),
      reference_(reference_for(formula, options.precision)),
      seed_(options.seed) {
  if (reference_ == Reference::Fftw) require_fftw(peer_precision(options.precision));
}

Verification WasmChecker::verify(const Generated& generated) const {
  return {verdict_on(generated, build(generated, true), judge_of(generated)), reference_};
}

Benchmark WasmChecker::bench(const Generated& generated, const Generated& scalar,
                             Placement placement) const {
  // The same code can be half as fast in one process of Node as in the next.
  constexpr int processes = 4;
  constexpr RaceLength length{30, 0.2, 500e-6};
  const Judge judge = judge_of(generated);
  const WasmModule module = build(generated, true);
  Benchmark result{{verdict_on(generated, module, judge), reference_}};
  if (!result.verification.verdict.passed()) return result;

  const WasmModule plain = build(scalar, false), vectorised = build(scalar, true);
  CallBuffers buffers(generated.specification.arrays(), generated.target.precision, placement);
  buffers.assign_input(judge.input());
  const std::vector<WasmModule::Entry> entries{
      {&module, true}, {&module, false}, {&plain, true}, {&vectorised, true}};
  std::vector<double> times(entries.size(), std::numeric_limits<double>::infinity());
  for (int process = 0; process < processes; ++process) {
    const std::vector<double> heat = WasmModule::race(entries, buffers.pointers(), length);
    for (std::size_t i = 0; i < times.size(); ++i) times[i] = std::min(times[i], heat[i]);
  }
  result.seconds = {{Entrant::Work, times[0]},
                    {Entrant::Plain, times[1]},
                    {Entrant::Scalar, std::min(times[2], times[3])}};
  return result;
}

}  // namespace volute
