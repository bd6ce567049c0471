#include "cli/generated.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include "formula/text/print.hpp"

namespace volute::cli {
namespace {

Backend backend_of(const Generated& generated) {
  if (generated.distributed() != nullptr) return Backend::Mpi;
  return generated.target.is_gpu() ? Backend::Cuda : Backend::Cpu;
}

struct ReferenceNames {
  const char* in_json;
  const char* in_words;
};

ReferenceNames names_of(Reference reference) {
  switch (reference) {
    case Reference::Fftw: return {"fftw", "FFTW"};
    case Reference::FftwMpi: return {"fftw-mpi", "FFTW-MPI"};
    case Reference::Evaluator: break;
  }
  return {"evaluator", "the reference evaluator"};
}

}  // namespace

Generated generate_with_progress(const Formula& formula, const Options& options) {
  return generate(formula, with_reporting(options, formula));
}

double vector_share(const OperationCount& ops) {
  return ops.total() == 0 ? 0
                          : static_cast<double>(ops.in_vectors) / static_cast<double>(ops.total());
}

Json describe(const Generated& generated) {
  const OperationCount& ops = generated.operations;
  Json report{{"formula", to_string(generated.specification.formula)},
              {"name", generated.sources.name},
              {"ruletree", generated.ruletrees},
              {"isa", generated.isas},
              {"variant", generated.target.isa->name},
              {"threads", generated.threads},
              {"precision", name_of(generated.target.precision)},
              {"work_bytes", generated.work_bytes},
              {"table_bytes", generated.table_bytes},
              {"ops", json_of(ops)},
              {"vector_share", vector_share(ops)},
              {"target", name_of(backend_of(generated))}};
  if (const DistributedFunction* function = generated.distributed()) {
    const Distribution& distribution = function->distribution;
    report.update({{"decomposition", name_of(distribution.decomposition)},
                   {"in_transposed", is_transposed(distribution.input())},
                   {"out_transposed", is_transposed(distribution.output())},
                   {"exchanges", distribution.exchanges.size()}});
  }
  if (generated.target.is_gpu()) report["launches"] = generated.launches;
  if (const std::optional<Shift>& shift = generated.specification.layout.shift) {
    const RoundingError error = generated.function().rounding_error().value();
    report.update({{"shift", shift->bits},
                   {"noise", error.noise},
                   {"snr_db", error.noise > 0 ? Json(error.decibels()) : Json()}});
  }
  return report;
}

Json describe(const Generated& generated, const Verification& verification) {
  Json report = describe(generated);
  report["reference"] = names_of(verification.reference).in_json;
  report["error"] = verification.verdict.error;
  report["bound"] = verification.verdict.bound;
  report["passed"] = verification.verdict.passed();
  report["jit"] = verification.route == Route::MachineCode;
  if (verification.ranks > 0) report["ranks"] = verification.ranks;
  if (!verification.fault.empty()) report["fault"] = verification.fault;
  if (!generated.target.is_gpu()) return report;
  report["ran_on"] = verification.gpu.empty() ? "shim" : "gpu";
  report["batch"] = verification.batch;
  if (!verification.gpu.empty()) report["gpu"] = verification.gpu;
  return report;
}

std::string verdict_text(const Verification& verification) {
  const Verdict& verdict = verification.verdict;
  if (!verification.fault.empty()) return "FAILED: " + verification.fault;
  if (!verdict.well_behaved)
    return "FAILED: a call gave an error, or changed its input or the gaps of its output";
  const std::string remark =
      verdict.error <= verdict.bound && !verdict.passed()
          ? fmt::format(", but real {} of the output is off by {:.3g} times its own bound",
                        verdict.worst_output, verdict.excess)
      : verdict.bound >= 1 ? ", which says little: the result is no larger than its rounding errors"
                           : "";
  return fmt::format(
      "{}{} against {}{}: error {:.2e}, bound {:.2e}{}",
      verification.route == Route::MachineCode ? "machine code " : "",
      verdict.passed() ? "verified" : "FAILED", names_of(verification.reference).in_words,
      verification.ranks == 0
          ? ""
          : fmt::format(" on {} rank{}", verification.ranks, verification.ranks == 1 ? "" : "s"),
      verdict.error, verdict.bound, remark);
}

std::string title(const Generated& generated) {
  const Target& target = generated.target;
  std::string text = fmt::format("{}, {}, {}", brief(generated.specification.formula),
                                 name_of(target.precision), target.isa->name);
  if (generated.isas != target.isa->name) text += fmt::format(" here (of {})", generated.isas);
  if (const std::optional<Shift>& shift = generated.specification.layout.shift)
    text += fmt::format(", shift {}", shift->bits);
  if (target.is_gpu())
    text += fmt::format(", {} launch{}", generated.launches, generated.launches == 1 ? "" : "es");
  if (const DistributedFunction* function = generated.distributed()) {
    const std::size_t exchanges = function->distribution.exchanges.size();
    text += fmt::format(", {}s with {} exchange{}", name_of(function->distribution.decomposition),
                        exchanges, exchanges == 1 ? "" : "s");
  }
  if (target.threads > 1)
    text += fmt::format(", {} of {} threads", generated.threads, target.threads);
  return text;
}

}  // namespace volute::cli
