#include "library/gpu_check.hpp"

#include <algorithm>

#include "library/choose.hpp"
#include "runtime/fftw.hpp"

namespace volute {

GpuChecker::GpuChecker(const Formula& formula, const Options& options)
    : reference_(fftw_offers(formula) ? Reference::Fftw : Reference::Evaluator),
      seed_(options.seed) {
  const Target target = target_of(options);
  if (reference_ == Reference::Fftw) require_fftw(target.precision);
  if (find_gpu()) {
    toolkit_ = Toolkit::find();
  } else {
    shim_ = Shim::find();
  }
}

Verification GpuChecker::verify(const Generated& generated) const {
  const Specification specification = with_checked_batch(generated);
  const Size batch = specification.layout.batch;
  const Judge judge(specification, generated.target.precision, reference_, seed_);
  if (shim_)
    return {Shim::check(shim_->compile(std::span(&generated.sources, 1)).front(), judge, batch),
            reference_, "", batch};
  const Callable function = toolkit_.value().compile(generated.sources);
  const Call call = [&](const std::vector<void*>& pointers) {
    return function.through_host(pointers, batch);
  };
  return {judge(call, {Placement::BeforeGuard}), reference_, toolkit_.value().gpu(), batch};
}

Specification with_checked_batch(const Generated& generated) {
  Specification specification = generated.specification;
  const Size values = std::max(specification.formula.rows(), specification.formula.cols());
  if (specification.layout.batch == 1)
    specification.layout.batch = std::min(generated.ragged_batch, max_values / values);
  return specification;
}

}  // namespace volute
