#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/depfile.hpp"
#include "cli/generated.hpp"
#include "cli/report.hpp"
#include "driver/check.hpp"
#include "driver/gpu_check.hpp"
#include "driver/mpi_check.hpp"
#include "driver/names.hpp"
#include "driver/wasm_check.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "runtime/files.hpp"

namespace volute::cli {
namespace {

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
  const std::string& argument = request.formulas.front();
  FormulaFiles named;
  const Formula formula =
      parse_formula(text_of_argument(argument), named, request.options.most_values());
  require_writable(request.folder);
  const Options& options = request.options;
  const std::filesystem::path header =
      std::filesystem::path(request.folder) /
      (options.name.value_or(default_name(formula, options.precision)) + ".h");
  check_depfile(request.depfile, header.lexically_normal());
  if (request.options.search) check_destination(formula, request.options, request.folder);
  const Generated generated = generate_with_progress(formula, request.options);
  std::vector<std::string> files;
  for (const std::filesystem::path& file : save(generated, request.folder))
    files.push_back(file.string());
  if (argument.starts_with('@')) named.read.insert(argument.substr(1));
  for (const auto& file : {options.wisdom, options.rules, options.profile}) {
    if (file) named.read.insert(*file);
  }
  write_depfile(request.depfile, header.lexically_normal(), {named.read.begin(), named.read.end()});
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
        generated.target.is_gpu()            ? " for one transform"
        : generated.distributed() != nullptr ? " on each rank, beside two buffers for the exchanges"
                                             : "");
  }
  return ExitStatus::Done;
}

ExitStatus verify(const Request& request) {
  const Formula formula = formulas_of(request, request.options.most_values()).front();
  if (request.options.target == Backend::Mpi)
    return verify_with(MpiChecker(formula, request.options), formula, request);
  if (request.options.target == Backend::Cuda)
    return verify_with(GpuChecker(formula, request.options), formula, request);
  if (is_for_wasm(request.options))
    return verify_with(WasmChecker(formula, request.options), formula, request);
  return verify_with(
      Checker(formula, with_reporting(request.options, formula), Checker::Purpose::Verify), formula,
      request);
}

}  // namespace volute::cli
