#include "tests/support/checks.hpp"

#include <fmt/format.h>

#include "formula/error.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/print.hpp"
#include "runtime/loader.hpp"
#include "tests/support/catch.hpp"

namespace volute::test {
namespace {

void check_calls(const Generated& generated, const std::vector<Call>& calls) {
  const Formula& formula = generated.specification.formula;
  const Precision precision = generated.target.precision;
  const Judge judge(generated.specification, precision, reference_for(formula, precision), 1);
  const RoundingError stated = generated.function().rounding_error().value_or(RoundingError{});
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Verdict verdict = judge(calls[i], stated);
    INFO(describe(generated) << ", in form " << i + 1 << " of " << calls.size());
    CHECK(verdict.well_behaved);
    CHECK(verdict.error <= verdict.bound);
    CHECK(verdict.excess <= 1);
  }
}

/// None if Volute can make none.
std::vector<Call> machine_code_of(const Generated& generated) {
  if (obstacle_to_machine_code(generated.target)) return {};
  return {Loader(Route::MachineCode, generated.target).load(generated.function())};
}

}  // namespace

Real reach_of(const Formula& formula, const std::vector<Real>& x, const std::vector<Real>& y) {
  return formula.shape().has_map ? norm(x) + norm(y) : error_bound(formula).gain * norm(x);
}

bool is_result_of(const Formula& formula, const std::vector<Real>& x,
                  const std::vector<Real>& computed) {
  const std::vector<Real> exact = evaluate_reals(formula, formula.shape().input, x);
  return exact.size() == computed.size() &&
         distance(exact, computed) <= 1e-16 * reach_of(formula, x, exact);
}

std::vector<Real> input_for(const Formula& formula) {
  return random_reals(formula.cols() * parts_of(formula.shape().input), 7);
}

Options options_for(const Target& target) {
  if (target.is_gpu()) return {.precision = target.precision, .target = Backend::Cuda};
  return {.precision = target.precision,
          .isa = std::string(target.isa->name),
          .threads = target.threads};
}

Generated generate_another(const Formula& formula, Options options) {
  static int count = 0;
  options.name = fmt::format("case{}", count++);
  return generate(formula, options);
}

std::string describe(const Generated& generated) {
  const std::string& header = generated.sources.header;
  const std::size_t start = header.find("volute gen");
  const std::string command = header.substr(start, header.find('\n', start) - start);
  return contains(command, "@FILE") ? command + " on " + to_string(generated.specification.formula)
                                    : command;
}

void check_vectorised(const std::vector<Generated>& all) {
  for (const Generated& generated : all) {
    if (points_of(as_transform(generated.specification.formula).value()) < 64 ||
        generated.target.lanes() == 1)
      continue;
    INFO(describe(generated));
    CHECK(10 * generated.operations.in_vectors >= 9 * generated.operations.total());
  }
}

void check_call(const Generated& generated, const Call& call) { check_calls(generated, {call}); }

void check_machine_code(const std::vector<Generated>& all) {
  for (const Generated& each : all) check_calls(each, machine_code_of(each));
}

void check_compiled(const std::vector<Generated>& all) {
  std::vector<Sources> sources;
  Size threads = 1;
  for (const Generated& generated : all) {
    sources.push_back(generated.sources);
    threads = std::max(threads, generated.target.threads);
  }
  const std::vector<Callable> functions = Compiler::find(threads).compile(sources);
  for (std::size_t i = 0; i < all.size(); ++i) {
    std::vector<Call> calls = machine_code_of(all[i]);
    calls.emplace_back(functions[i]);
    check_calls(all[i], calls);
  }
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const BadInput& error) {
    return error.report();
  }
  return "accepted";
}

ProcessResult run(const std::vector<std::string>& command) {
  INFO(command.front());
  const std::optional<ProcessResult> result = run_process(command);
  REQUIRE(result.has_value());
  return result.value();
}

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace volute::test
