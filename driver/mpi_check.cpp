#include "driver/mpi_check.hpp"

#include <fmt/format.h>

#include "driver/choose.hpp"
#include "formula/error.hpp"
#include "formula/text/print.hpp"
#include "runtime/peers/fftw.hpp"

namespace volute {
namespace {

Size checked_ranks(const Formula& formula, const Options& options) {
  check_mpi_check(formula, options);
  return options.ranks.value_or(default_ranks);
}

}  // namespace

void check_mpi_check(const Formula& formula, const Options& options) {
  check_request(formula, options);
  if (const Size ranks = options.ranks.value_or(default_ranks); ranks < 1 || ranks > max_ranks)
    throw BadInput(fmt::format("--ranks cannot be {}", ranks),
                   fmt::format("give a count from 1 to {}", max_ranks));
  if (std::max(formula.rows(), formula.cols()) > max_values)
    throw BadInput(fmt::format("{} is too large for a check, which holds whole arrays of at most "
                               "2^27 values",
                               brief(formula)),
                   "check a smaller size; 'volute gen' takes this one");
}

MpiChecker::MpiChecker(const Formula& formula, const Options& options)
    : ranks_(checked_ranks(formula, options)),
      mpi_(Mpi::find()),
      reference_(reference_for(formula, options.precision)),
      seed_(options.seed) {
  require_host_support(target_on_host(options));
  if (reference_ != Reference::Fftw) return;
  if (!fftw_mpi_offers(formula)) {
    require_fftw(options.precision);
    return;
  }
  reference_ = Reference::FftwMpi;
  fftw_mpi_.emplace(mpi_, formula);
}

std::vector<Verification> MpiChecker::verify(const Generated& generated,
                                             const std::vector<Size>& ranks) const {
  const GatheredFunction function(mpi_, *generated.distributed(), generated.sources);
  const Specification& specification = generated.specification;
  const Precision precision = generated.target.precision;
  const auto by_fftw_mpi = [&](const std::vector<Real>& x) {
    return fftw_mpi_.value()(x, ranks.front());
  };
  const Judge judge = fftw_mpi_ ? Judge(specification, precision, by_fftw_mpi, seed_)
                                : Judge(specification, precision, reference_, seed_);
  std::vector<Verification> all;
  for (const Size count : ranks) {
    Verification& verification =
        all.emplace_back(Verification{.reference = reference_, .ranks = count});
    const auto call = [&](const std::vector<void*>& pointers) {
      const std::optional<std::string> fault = function(pointers, count);
      if (fault) verification.fault = *fault;
      return fault ? 1 : 0;
    };
    verification.verdict = judge(call, {}, {Placement::Aligned});
  }
  return all;
}

RankTimes MpiChecker::bench(const Generated& generated) const {
  return race_on_ranks(mpi_, *generated.distributed(), generated.sources, ranks_);
}

}  // namespace volute
