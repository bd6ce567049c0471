#include "driver/check.hpp"

#include <algorithm>
#include <cmath>
#include <list>

#include "driver/choose.hpp"
#include "driver/factor_by_factor.hpp"
#include "formula/error.hpp"
#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/transforms.hpp"
#include "runtime/peers/fftw.hpp"
#include "runtime/peers/ipp.hpp"
#include "runtime/peers/mkl.hpp"
#include "runtime/verify/host_array.hpp"
#include "runtime/verify/timing.hpp"

namespace volute {
namespace {

constexpr int least_rounds = 30;
constexpr double least_seconds = 0.4;

Loader loader_for(const Options& options) {
  Loader loader(options.route, target_on_host(options));
  if (loader.route() != options.route && options.note)
    options.note(obstacle_to_machine_code(target_on_host(options)).value_or("") +
                 ", so the C compiler is used");
  return loader;
}

/// Nothing if there is no compiler.
std::optional<Callable> through_compiler(const Generated& generated) try {
  return Loader(Route::Compiler, generated.target).load(generated.function());
} catch (const Unavailable&) {
  return std::nullopt;
}

/// A formula that the evaluator judges is timed whether or not FFTW is there.
bool has_fftw(Precision precision, Size threads) try {
  require_fftw(precision, threads);
  return true;
} catch (const Unavailable&) {
  return false;
}

std::map<Entrant, PeerPlan> intel_plans(const Generated& generated,
                                        const std::vector<void*>& pointers) {
  const std::optional<spl::Transform> named = as_transform(generated.specification.formula);
  if (!named || !generated.specification.layout.is_plain()) return {};
  const PeerRequest request{*named, generated.specification.arrays(), generated.target, pointers};
  std::map<Entrant, PeerPlan> plans;
  if (const std::optional<PeerPlan> plan = mkl_plan(request)) plans.emplace(Entrant::Mkl, *plan);
  if (const std::optional<PeerPlan> plan = ipp_plan(request)) plans.emplace(Entrant::Ipp, *plan);
  return plans;
}

/// A peer has to compute the same transform, but need not keep to Volute's error bound.
double half_of_the_digits(Precision precision) {
  return std::ldexp(1, -format_of(precision).digits / 2);
}

}  // namespace

RoundingError stated_error(const Generated& generated) {
  return generated.function().rounding_error().value_or(RoundingError());
}

Precision peer_precision(Precision precision) {
  return is_fixed_point(precision) ? Precision::F32 : precision;
}

Checker::Checker(const Formula& formula, const Options& options, Purpose purpose)
    : loader_(loader_for(options)),
      reference_(reference_for(formula, options.precision)),
      seed_(options.seed) {
  if (reference_ == Reference::Fftw || (purpose == Purpose::Bench && fftw_peer(formula)))
    require_fftw(peer_precision(options.precision),
                 purpose == Purpose::Bench ? options.threads : 1);
}

Verification Checker::verify(const Generated& generated) const {
  const Judge judge(generated.specification, generated.target.precision, reference_, seed_);
  return {.verdict = judge(compile(generated), stated_error(generated)),
          .reference = reference_,
          .route = loader_.route()};
}

Benchmark Checker::bench(const Generated& generated,
                         const std::map<Entrant, Generated>& alternatives,
                         const std::vector<Generated>& factors, Placement placement) const {
  const Specification& specification = generated.specification;
  const Precision precision = generated.target.precision;
  const Judge judge(specification, precision, reference_, seed_);
  const Callable function = compile(generated);
  Benchmark result{{.verdict = judge(function, stated_error(generated)),
                    .reference = reference_,
                    .route = loader_.route()}};
  if (!result.verification.verdict.passed()) return result;

  CallBuffers buffers(specification.arrays(), precision, placement);
  const std::vector<void*> pointers = buffers.pointers();
  Size work_bytes = generated.work_bytes;
  for (const auto& [entrant, other] : alternatives)
    work_bytes = std::max(work_bytes, other.work_bytes);
  const HostArray work = HostArray::scratch(work_bytes);

  std::vector<Contender> contenders;
  std::vector<Entrant> entrants;
  const auto enter = [&](Entrant entrant, const std::optional<Contender>& contender) {
    if (!contender) return;
    entrants.push_back(entrant);
    contenders.push_back(*contender);
  };
  enter(Entrant::Work, contender_for(function, pointers, work.data()));
  enter(Entrant::Plain, function.repeated(pointers));
  if (const std::optional<Callable> compiled =
          loader_.route() == Route::MachineCode ? through_compiler(generated) : std::nullopt)
    enter(Entrant::Compiled, contender_for(*compiled, pointers, work.data()));
  std::list<CallBuffers> of_other_types;
  for (const auto& [entrant, other] : alternatives) {
    const Precision own = other.target.precision;
    if (own != precision)
      of_other_types.emplace_back(other.specification.arrays(), own, placement)
          .assign_input(judge.input());
    enter(entrant, contender_for(compile(other),
                                 own == precision ? pointers : of_other_types.back().pointers(),
                                 work.data()));
  }
  const Arrays arrays = specification.arrays();
  const Size threads = generated.target.threads;
  if (specification.layout.is_plain()) result.peer = fftw_peer(specification.formula);
  if (result.peer)
    enter(Entrant::Fftw, fftw_measured_plan(*result.peer, arrays, precision, threads, pointers));
  if (!factors.empty()) {
    std::vector<CompiledFactor> all, transforms;
    bool only_diagonals_between = true;
    for (const Generated& factor : factors) {
      const Formula& formula = factor.specification.formula;
      all.push_back({factor, compile(factor)});
      if (fftw_offers(formula)) transforms.push_back(all.back());
      only_diagonals_between &= fftw_offers(formula) || is_diagonal(formula);
    }
    enter(Entrant::Factors, factor_by_factor(all, Provider::Volute, pointers));
    if (only_diagonals_between && transforms.size() < all.size())
      enter(Entrant::Transforms, factor_by_factor(transforms, Provider::Volute, pointers));
    if (has_fftw(precision, threads))
      enter(Entrant::Fftw, factor_by_factor(all, Provider::Fftw, pointers));
    result.peer = specification.formula;
  }
  std::map<Norm, Judge> judges_of_peers;
  for (const auto& [entrant, plan] : intel_plans(generated, pointers)) {
    Specification scaled = specification;
    scaled.norm = plan.norm;
    const Judge& same =
        judges_of_peers
            .try_emplace(plan.norm, scaled, precision, reference_, seed_, Judge::Spectra::Hermitian)
            .first->second;
    result.code_paths[entrant] = plan.code_path;
    if (same.error_of([&run = plan.run] { run(1); }, buffers) < half_of_the_digits(precision))
      enter(entrant, plan.run);
    else
      result.disagreeing.push_back(entrant);
  }

  buffers.assign_input(judge.input());
  const std::vector<double> times = race(contenders, {least_rounds, least_seconds});
  for (std::size_t i = 0; i < times.size(); ++i) result.seconds[entrants[i]] = times[i];
  return result;
}

double nominal_operations(const Generated& generated) {
  const Formula& formula = generated.specification.formula;
  const auto* named = formula.as<spl::Transform>();
  if (named == nullptr && !formula.is<spl::Dft>())
    return static_cast<double>(generated.operations.total());
  const auto n = static_cast<double>(named != nullptr ? points_of(*named) : formula.rows());
  const double each =
      (formula.linearity() == Linearity::ComplexMatrix ? 5 : 2.5) * n * std::log2(n);
  return static_cast<double>(generated.specification.layout.transforms()) * each;
}

}  // namespace volute
