#include "driver/wasm_check.hpp"

#include <algorithm>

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

Verdict verdict_on(const WasmModule& module, const Judge& judge) {
  return judge([&](const std::vector<void*>& pointers) { return module.call(0, pointers); });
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
  if (reference_ == Reference::Fftw) require_fftw(options.precision);
}

Verification WasmChecker::verify(const Generated& generated) const {
  return {verdict_on(build(generated, true), judge_of(generated)), reference_};
}

Benchmark WasmChecker::bench(const Generated& generated, const Generated& scalar,
                             Placement placement) const {
  constexpr RaceLength length{100, 1, 500e-6};
  const Judge judge = judge_of(generated);
  const WasmModule module = build(generated, true);
  Benchmark result{{verdict_on(module, judge), reference_}};
  if (!result.verification.verdict.passed()) return result;

  const WasmModule plain = build(scalar, false), vectorised = build(scalar, true);
  CallBuffers buffers(generated.specification.arrays(), generated.target.precision, placement);
  buffers.assign_input(judge.input());
  const std::vector<double> times =
      WasmModule::race({{&module, true}, {&module, false}, {&plain, true}, {&vectorised, true}},
                       buffers.pointers(), length);
  result.seconds = {{Entrant::Work, times[0]},
                    {Entrant::Plain, times[1]},
                    {Entrant::Scalar, std::min(times[2], times[3])}};
  return result;
}

}  // namespace volute
