#include "driver/choose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "driver/fixed_point.hpp"
#include "formula/error.hpp"
#include "formula/text/print.hpp"
#include "formula/text/read_file.hpp"
#include "formula/text/syntax.hpp"
#include "machine/gpus.hpp"
#include "os/libraries.hpp"
#include "runtime/files.hpp"
#include "runtime/toolchain/gpu.hpp"
#include "runtime/toolchain/ptxas.hpp"
#include "search/cost/least_tables.hpp"
#include "search/strategies/quick.hpp"
#include "search/strategies/ranking.hpp"
#include "search/wisdom/profile_file.hpp"
#include "search/wisdom/wisdom.hpp"

namespace volute {
namespace {

void note(const Options& options, const std::string& text) {
  if (options.note) options.note(text);
}

Ruletree replay(const std::string& text, const Problem& problem) try {
  return parse_ruletree(text, problem.formula);
} catch (BadInput& error) {
  if (!same(problem.formula, problem.specification.formula))
    error.add_context("the ruletree must be one for this --norm");
  throw;
}

std::optional<Ruletree> recall(const Problem& problem, const Options& options) {
  const Wisdom wisdom(options.wisdom.value());
  const std::vector<WisdomEntry> entries = wisdom.entries_for(problem);
  const std::string subject = brief(problem.specification.formula),
                    file = options.wisdom.value().string();
  if (entries.empty()) {
    note(options, fmt::format("{} has no entry for {} with {}; using the untimed default", file,
                              subject, options_text(problem)));
    return std::nullopt;
  }
  const WisdomEntry& entry = entries.front();
  if (!entry.processor.empty() && entry.processor != machine_name(problem.target)) {
    note(options, fmt::format("the entry for {} in {} was timed on another processor: {}", subject,
                              file, entry.processor));
  }
  return wisdom.ruletree_of(entry, problem);
}

std::vector<Rival> rivals_from(const Wisdom& wisdom, const Problem& problem) {
  std::vector<Rival> rivals;
  for (const WisdomEntry& entry : wisdom.entries_for(problem))
    rivals.push_back({"wisdom", wisdom.ruletree_of(entry, problem)});
  return rivals;
}

void report_failures(const SearchResult& result, const Problem& problem, const Options& options) {
  for (const auto& [ruletree, fault] : result.failures) {
    note(options,
         fmt::format("a candidate was ruled out, because {:.300}. This is a bug in Volute; please "
                     "report it with:\n  volute verify '{}' {} --ruletree '{}'",
                     fault, to_string(problem.specification.formula), options_text(problem, false),
                     ruletree));
  }
}

void check_backend(const Options& options) {
  const bool cuda = options.target == Backend::Cuda;
  const bool mpi = options.target == Backend::Mpi;
  const auto refuse = [&](bool given, std::string_view flag, std::string_view reason) {
    if (given)
      throw BadInput(fmt::format("{} has no meaning {}", flag,
                                 cuda  ? "on a GPU"
                                 : mpi ? "with MPI"
                                       : "on a CPU"),
                     fmt::format("leave it out{}", reason));
  };
  refuse(cuda && options.isa != "native", "--isa", ": --gpu and nvcc's -arch pick the GPU");
  refuse(cuda && options.threads != 1, "--threads", ": search shapes the blocks of threads");
  refuse(cuda && options.many, "--many",
         ": the batch is an argument anyway, and --stride and --dist give the layout");
  refuse(cuda && options.is_inline, "--inline",
         ": --device-function gives code to call from a kernel");
  if (cuda && !options.layout.is_simple())
    throw BadInput("a GPU takes one batch size, stride and distance, which go forwards",
                   "give each as a single positive number");
  refuse(cuda && options.objective == Objective::Ram, "--objective ram",
         ": a GPU's threads have no stack to speak of");
  refuse(cuda && options.profile, "--profile", ": a profile describes a processor");
  refuse(cuda && options.route == Route::MachineCode, "--jit", ": nvcc builds the code");
  refuse(!cuda && options.gpu != Gpu().name, "--gpu", ", or add --target cuda");
  refuse(!cuda && options.device_function, "--device-function", ", or add --target cuda");
  refuse(!cuda && options.harness, "--harness", ", or add --target cuda");

  const Spreading& spreading = options.spreading;
  for (const auto& [given, flag] :
       {std::pair{spreading.decomposition != Decomposition::Slab, "--decomposition"},
        {spreading.transposed, "--transposed"},
        {spreading.in_transposed, "--in-transposed"},
        {spreading.out_transposed, "--out-transposed"},
        {options.ranks.has_value(), "--ranks"}})
    refuse(!mpi && given, flag, ", or add --target mpi");
  if (!mpi) return;
  const DataLayout& layout = options.layout;
  const auto is_spaced = [](const Spacing& side) {
    return side.stride != PerDimension(1) || !side.distance.empty();
  };
  constexpr std::string_view dense = ": a rank's part is one dense array, in the precision";
  refuse(layout.transforms() != 1, "--batch", ", or write the batch as in I(4) (x) DFT([8, 8])");
  refuse(is_spaced(layout.in) || is_spaced(layout.out), "a stride or a distance", dense);
  refuse(layout.split, "--split", dense);
  refuse(!layout.inputs.empty(), "--inputs", dense);
  refuse(layout.in_type.value_or(options.precision) != options.precision, "--in-type", dense);
  refuse(layout.out_type.value_or(options.precision) != options.precision, "--out-type", dense);
  refuse(layout.in_place, "--in-place", ": any call may pass one array as input and output");
  refuse(options.many, "--many", ": a call is one transform");
  refuse(options.is_inline, "--inline", ": the code is too long for a header");
  refuse(options.route == Route::MachineCode, "--jit", ": mpicc builds the code");
}

void check_threads(Size threads) {
  if (threads >= 1 && threads <= max_threads) return;
  throw BadInput(fmt::format("--threads cannot be {}", threads),
                 fmt::format("give a count from 1 to {}", max_threads));
}

/// A machine's speed drifts from one search to the next. Each search times the default first, so
/// their times are scaled to agree on that with the last final.
void cancel_drift(std::vector<SearchResult>& results) {
  const std::vector<Trial>& finalists = results.back().finalists;
  for (SearchResult& result : results) {
    if (result.unit != Unit::Seconds || result.history.empty()) continue;
    const Trial& first = result.history.front();
    const auto again = std::ranges::find_if(finalists, [&](const Trial& each) {
      return each.candidate.fingerprint == first.candidate.fingerprint;
    });
    const double factor = again == finalists.end() ? 1 : again->cost / first.cost;
    for (Trial& trial : result.history) trial.cost *= factor;
  }
}

Ruletree find_ruletree(const Problem& problem, const Options& options, DagCache& dags) {
  if (options.ruletree) return replay(*options.ruletree, problem);
  if (const std::optional<Ruletree> tree =
          options.earlier_winner ? options.earlier_winner(problem) : std::nullopt)
    return *tree;
  // A search would also cost the winner, which only its record needs.
  if (options.search == Strategy::Quick && !options.wisdom) return quick_plan(problem).tree();
  if (options.search)
    return run_searches(problem, {*options.search}, options, dags).back().winner();
  if (const std::optional<Ruletree> tree = options.wisdom ? recall(problem, options) : std::nullopt)
    return *tree;
  return Ranking(problem, dags).favourite().tree();
}

}  // namespace

Target target_of(const Options& options) {
  check_backend(options);
  if (options.target == Backend::Cuda)
    return {&cuda_isa(), options.precision, 1, &machine_with_gpu(options.gpu)};
  const std::vector<const Isa*> isas = find_isas(options.isa, options.precision);
  if (isas.size() > 1) {
    throw BadInput("this command takes one instruction set at a time",
                   "run it for each, or use 'volute gen' with --search");
  }
  check_threads(options.threads);
  return {isas.front(), options.precision, options.threads};
}

Target target_on_host(Options options) {
  options.isa = pick_for_host(find_isas(options.isa, options.precision)).name;
  return target_of(options);
}

Specification specification_of(const Formula& formula, const Options& options) {
  DataLayout layout = options.layout;
  layout.shift = shift_for({formula, options.norm}, options);
  if (layout.in_type == stored_type_of(options.precision)) layout.in_type.reset();
  if (layout.out_type == stored_type_of(options.precision)) layout.out_type.reset();
  if (layout.inputs == std::vector{formula.cols()}) layout.inputs.clear();
  return {formula, options.norm, layout};
}

Distribution distribution_for(const Formula& formula, const Options& options) {
  check_backend(options);
  check_threads(options.threads);
  check_fixed_point(formula, options);
  return distribute(normalised(formula, options.norm), options.spreading, options.precision);
}

Problem problem_for(const Formula& formula, const Options& options) {
  if (options.target == Backend::Mpi)
    throw BadInput("this takes one ruletree, and code for MPI has one for each of its kernels",
                   "use 'volute gen' with --search; 'volute show --as loops' lists the kernels");
  Problem problem(specification_of(formula, options), target_of(options), options.objective);
  if (const Arrays& arrays = problem.arrays;
      problem.target.is_gpu() && arrays.in_place && arrays.in.split != arrays.out.split) {
    throw BadInput(fmt::format("on a GPU, {} cannot be both split and in place: one side has two "
                               "arrays, and the other one",
                               brief(formula)),
                   "leave out --split or --in-place");
  }
  if (!std::isfinite(options.budget_seconds) || options.budget_seconds <= 0 ||
      options.most_evaluations.value_or(1) < 1) {
    throw BadInput(
        "a search needs a budget above zero",
        "give --budget a positive number of seconds, and --evaluations a positive count");
  }
  if (options.profile) problem.profile = read_profile(*options.profile);
  problem.rules = rules_of(options);
  problem.checkpoint = options.checkpoint;
  problem.route = os::can_load_libraries() ? options.route : Route::MachineCode;
  if (options.objective == Objective::Bytes) problem.sharers = options.sharers;
  return problem;
}

RuleSet rules_of(const Options& options) {
  RuleSet rules({.gpu = options.target == Backend::Cuda,
                 .one_array = options.objective == Objective::Ram && options.layout.in_place,
                 .fixed_point = is_fixed_point(options.precision)});
  if (!options.rules) return rules;
  const std::string text = read_file(*options.rules, syntax::max_text_bytes);
  at_place(options.rules->string(), [&] { rules.add_identities(text); });
  return rules;
}

Ruletree choose_ruletree(const Problem& problem, const Options& options, DagCache& dags) {
  return with_schedule(find_ruletree(problem, options, dags), options.schedule);
}

std::vector<SearchResult> run_searches(const Problem& problem,
                                       const std::vector<Strategy>& strategies,
                                       const Options& options, DagCache& dags) {
  check_tables(least_table_bytes(problem), problem.specification.formula, problem.target.precision);
  SearchOptions settings{.budget_seconds = options.budget_seconds,
                         .seed = options.seed,
                         .stoppable = options.stoppable,
                         .progress = options.progress};
  settings.most_evaluations = options.most_evaluations.value_or(settings.most_evaluations);
  if (const Size cores = std::thread::hardware_concurrency();
      options.threads > cores && cores > 0 && options.objective == Objective::Time &&
      std::ranges::any_of(strategies, is_timed)) {
    note(options, fmt::format("this machine has {} cores, so its times say little about {} threads",
                              cores, options.threads));
  }
  if (problem.target.is_gpu() && options.objective == Objective::Time &&
      std::ranges::any_of(strategies, is_timed) && !find_gpu())
    note(options,
         fmt::format("found no GPU, so candidates are judged by the model of occupancy and "
                     "traffic, and not timed{}",
                     Ptxas::find() ? "; ptxas counts the registers of the finalists" : ""));
  std::optional<Wisdom> wisdom;
  if (options.wisdom) {
    settings.rivals = rivals_from(wisdom.emplace(*options.wisdom), problem);
    require_writable(std::filesystem::absolute(*options.wisdom).parent_path());
  }

  std::vector<SearchResult> results;
  for (const Strategy strategy : strategies) {
    settings.strategy = strategy;
    const SearchResult& result = results.emplace_back(search(problem, settings, dags));
    report_failures(result, problem, options);
    if (result.unit == Unit::Seconds && is_timed(strategy) && result.evaluations == 0 &&
        !result.interrupted)
      note(options, "the budget left no time to try anything but the default");
    settings.rivals.push_back({std::string(name_of(strategy)), result.own_best});
    if (wisdom) wisdom->record(problem, result);
    if (options.keep_winner) options.keep_winner(problem, result);
    if (!result.interrupted) continue;
    note(options, "the search was interrupted; going on with the best so far");
    break;
  }
  cancel_drift(results);
  return results;
}

}  // namespace volute
