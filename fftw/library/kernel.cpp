#include "fftw/library/kernel.hpp"

#include "driver/choose.hpp"
#include "fftw/library/effort.hpp"
#include "formula/text/print.hpp"
#include "runtime/borrowed.hpp"
#include "runtime/loader.hpp"
#include "runtime/toolchain/gpu.hpp"
#include "search/strategies/quick.hpp"
#include "search/strategies/sprint.hpp"

namespace volute::fftw {
namespace {

Kernel kernel_of(const Function& function, const Effort& effort) {
  const Code& code = function.code();
  const Callable callable = Loader(Route::MachineCode, code.target).load(function);
  const OperationCount count = count_operations(code);
  constexpr Size bytes_of_instruction = 16, bytes_of_image = 32 << 10;
  Size bytes = bytes_of_image + function.table_bytes() + function.work_bytes();
  for (const Routine& routine : code.routines)
    bytes += bytes_of_instruction * count_of(routine.body.instructions);
  return {callable,
          function.command,
          {.call = callable.entry_point<void()>(),
           .origins = {code.input().origin, code.output().origin},
           .operations = {static_cast<double>(count.add), static_cast<double>(count.mul),
                          static_cast<double>(count.fma)}},
          bytes,
          effort};
}

/// What `dp` takes before it gains anything: the untimed default, and exact results.
double seconds_to_start_search(const Problem& problem) {
  return 1 + 1e-6 * static_cast<double>(problem.data_bytes());
}

/// The entry for the winner, or for no ruletree if there is nothing to search with.
WisdomEntry searched(const Problem& problem, Options options, double budget) {
  WisdomEntry entry{.formula = to_string(problem.specification.formula),
                    .options = options_text(problem),
                    .strategy = std::string(name_of(Strategy::Quick))};
  if (budget <= 0) return entry;
  const Borrowed<DagCache> dags(most_kept_dag_bytes);
  try {
    if (budget > seconds_to_start_search(problem)) {
      options.budget_seconds = budget;
      return entry_for(problem, run_searches(problem, {Strategy::Dp}, options, *dags).back());
    }
    const auto [winner, seconds] = sprint(problem, budget, *dags);
    entry.ruletree = to_string(winner);
    if (seconds) {
      entry.processor = machine_name(problem.target);
      entry.compiler = Loader(Route::MachineCode, problem.target).description();
      entry.strategy = "sprint";
      entry.cost = seconds;
    }
  } catch (const std::bad_alloc&) {
    // There may be memory for a plan, though not for a race.
  }
  return entry;
}

}  // namespace

Options options_for(const Specification& specification, Precision precision, Size threads) {
  return {.precision = precision,
          .threads = threads,
          .layout = specification.layout,
          .route = Route::MachineCode,
          .stoppable = false};
}

void forget_memos() {
  Borrowed<DagCache>::forget();
  forget_quick_plans();
}

PlannedKernel plan_kernel(const Formula& formula, Options options, const Effort& effort,
                          const std::optional<WisdomEntry>& wisdom) {
  if (wisdom) {
    options.ruletree = wisdom->ruletree;
    return {kernel_of(implement_function(formula, options).function, wisdom->effort()), *wisdom};
  }
  const Problem problem = problem_for(formula, options);
  // A time limit that does not shorten the search is no part of its effort.

  const double budget = budget_for(problem.specification, effort.rigour);
  const Effort spent = effort.time_limit < budget ? effort : Effort{effort.rigour};
  WisdomEntry entry = searched(problem, options, std::min(budget, effort.time_limit));
  options.search = Strategy::Quick;
  if (!entry.ruletree.empty()) options.ruletree = entry.ruletree;
  const Implementation made = implement_function(formula, options);
  entry.ruletree = made.ruletrees;
  entry.planner = spent;
  return {kernel_of(made.function, spent), entry};
}

}  // namespace volute::fftw
