#include "driver/generate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "codegen/cuda/emit_cuda.hpp"
#include "codegen/cuda/emit_harness.hpp"
#include "codegen/mpi/emit_mpi.hpp"
#include "driver/choose.hpp"
#include "driver/distributed.hpp"
#include "driver/many.hpp"
#include "driver/names.hpp"
#include "driver/ownership.hpp"
#include "driver/variants.hpp"
#include "formula/error.hpp"
#include "formula/text/print.hpp"
#include "runtime/borrowed.hpp"
#include "runtime/files.hpp"
#include "runtime/toolchain/build.hpp"
#include "search/cost/least_tables.hpp"
#include "search/wisdom/wisdom.hpp"

namespace volute {
namespace {

/// The command in canonical form: it has the options that differ from their defaults, and no
/// search.
std::string command_for(const Problem& problem, const std::string& name, const Options& options,
                        const std::string& isas, const std::string& ruletrees) {
  const bool schedules_tiles = options.many && !options.schedule.empty();
  return fmt::format("volute gen {} --name {} {}{}{}{}{} --ruletree '{}'",
                     formula_argument(problem.specification.formula), name,
                     options_text(problem, false, isas), options.many ? " --many" : "",
                     schedules_tiles ? " --schedule " + to_string(options.schedule, ",") : "",
                     options.is_inline ? " --inline" : "",
                     options.device_function ? " --device-function" : "", ruletrees);
}

void check_all_tables(Size bytes, const Formula& formula) {
  if (bytes <= max_table_bytes) return;
  throw BadInput(
      fmt::format(
          "the versions of {} need at least {} MiB of tables together, and the limit is 1 GiB",
          brief(formula), bytes >> 20),
      "each instruction set has its own, and so has --many: ask for fewer");
}

/// One for each variant. Throws BadInput if their tables are bound to be past the limit.
std::vector<Problem> problems_for(const Formula& formula, const std::vector<Options>& variants) {
  std::vector<Problem> problems;
  std::vector<const Isa*> isas;
  std::vector<Size> bytes;
  for (const Options& each : variants) {
    const Size least = least_table_bytes(problems.emplace_back(problem_for(formula, each)));
    check_tables(least, formula, each.precision);
    isas.push_back(problems.back().target.isa);
    bytes.push_back(each.many ? 2 * least : least);
  }
  check_all_tables(most_in_one_build(isas, bytes), formula);
  return problems;
}

constexpr const char* harness_ending = "_harness.cu";

void require_own_file(const std::filesystem::path& file) {
  Owner{}.require_replaceable(file,
                              "give another --name or another folder with -o, or remove that file");
}

Generated generate_for_mpi(const Formula& formula, const Options& options) {
  const auto [function, own, isas, ruletrees] = implement_distributed(formula, options);
  Target target = function.kernels.front().variants[own].code.target;
  target.threads = function.threads;
  return {function,
          function.specification,
          isas,
          ruletrees,
          target,
          {},
          emit_mpi(function),
          function.operations(own),
          function.threads,
          function.work_bytes(),
          function.table_bytes()};
}

}  // namespace

std::string formula_argument(const Formula& formula) {
  constexpr std::size_t longest = 2000;
  const std::string text = brief(formula, longest + 1);
  if (text.size() > longest || text.ends_with("...")) return "@FILE_WITH_THE_FORMULA";
  return '\'' + boost::replace_all_copy(text, "'", R"('\'')") + '\'';
}

void check_request(const Formula& formula, const Options& options) {
  if (options.target == Backend::Mpi) return check_distributed(formula, options);
  checked_name(formula, options);
  problems_for(formula, options_of_variants(options));
}

Implementation implement_function(const Formula& formula, const Options& options) {
  const std::string name = checked_name(formula, options);
  const std::vector<Options> all_options = options_of_variants(options);
  const std::vector<Problem> problems = problems_for(formula, all_options);
  std::vector<Ruletree> trees;
  std::vector<Variant> variants;
  std::vector<std::string> names;
  const Borrowed<DagCache> borrowed(most_kept_dag_bytes);
  DagCache& dags = *borrowed;
  // All variants take the ruletree of the widest where they have to give the same bits, or are to
  // have the same tables.
  std::optional<Ruletree> common;
  if ((is_fixed_point(options.precision) || problems.front().sharers > 1) && !options.ruletree) {
    const auto widest = std::ranges::max_element(problems, {}, [&](const Problem& each) {
      return std::pair(options.search && each.target.isa->on_host(), each.target.lanes());
    });
    Options alone = options;
    alone.isa = widest->target.isa->name;
    common = choose_ruletree(*widest, alone, dags);
  }
  for (const Options& each : all_options) {
    const Problem& problem = problems[variants.size()];
    const Ruletree& tree =
        trees.emplace_back(common ? *common : choose_ruletree(problem, each, dags));
    variants.push_back({implement(tree, problem.arrays, problem.target, dags, problem.checkpoint)});
    if (options.many) variants.back().many = many_code(problem, tree, options.schedule, dags);
    names.emplace_back(problem.target.isa->name);
  }

  Function function{name, problems.front().specification, "", std::move(variants)};
  const std::size_t own = function.variant_for_host();
  const Problem& problem = problems[own];
  const std::string isas = fmt::format("{}", fmt::join(names, ",")),
                    ruletrees = ruletrees_text(all_options, trees);
  function.command = command_for(problem, name, options, isas, ruletrees);
  check_all_tables(function.table_bytes(), formula);
  if (options.device_function) function.block = implement_in_block(trees[own], problem, dags);
  function.is_inline = options.is_inline;
  return {std::move(function), trees, own, isas, ruletrees};
}

Generated generate(const Formula& formula, const Options& options) {
  if (options.target == Backend::Mpi) return generate_for_mpi(formula, options);
  const auto [function, trees, own, isas, ruletrees] = implement_function(formula, options);
  const Code& code = function.variants[own].code;
  Generated generated{function,
                      function.specification,
                      isas,
                      ruletrees,
                      code.target,
                      trees[own],
                      code.target.is_gpu() ? emit_cuda(function) : emit_c(function),
                      count_operations(code),
                      code.program.threads,
                      function.work_bytes(),
                      function.table_bytes()};
  if (!code.target.is_gpu()) return generated;
  for (const GpuKernel& kernel : kernels_of(code.program.steps)) generated.launches += kernel.count;
  generated.ragged_batch = ragged_batch(code);
  if (const std::optional<Size> most = code.output().most_transforms(); most && options.note)
    options.note(fmt::format(
        "a call takes a batch of at most {}, because more outputs would overlap", *most));
  generated.has_block = function.block.has_value();
  if (options.harness)
    generated.harness = emit_harness(function, Sketch(function.specification, options.precision));
  return generated;
}

void check_destination(const Formula& formula, const Options& options,
                       const std::filesystem::path& folder) {
  const std::string name = checked_name(formula, options);
  require_own_file(folder / (name + ".h"));
  if (!options.is_inline)
    require_own_file(folder / (name + (options.target == Backend::Cuda ? ".cu" : ".c")));
  if (options.harness) require_own_file(folder / (name + harness_ending));
}

std::vector<std::filesystem::path> save(const Generated& generated,
                                        const std::filesystem::path& folder) {
  std::vector<File> files;
  add_files(generated.sources, files);
  if (!generated.harness.empty())
    files.push_back({generated.sources.name + harness_ending, generated.harness});
  for (const File& file : files) require_own_file(folder / file.name);
  write_files(folder, files);
  std::vector<std::filesystem::path> paths;
  paths.reserve(files.size());
  for (const File& file : files) paths.push_back((folder / file.name).lexically_normal());
  return paths;
}

}  // namespace volute
