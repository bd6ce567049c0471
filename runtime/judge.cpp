#include "runtime/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "formula/constructors.hpp"
#include "formula/error.hpp"
#include "formula/evaluate.hpp"
#include "runtime/buffer.hpp"
#include "runtime/fftw.hpp"

namespace volute {
namespace {

/// A small formula gets several inputs, so that its error is an average over about this many reals.
constexpr Size sample_reals = 1024;
constexpr Size most_trials = 16;

int significant_bits(Precision precision) {
  return precision == Precision::F64 ? std::numeric_limits<double>::digits
                                     : std::numeric_limits<float>::digits;
}

/// The bound is for results that neither overflow nor lose their last digits to underflow.
void check_range(const std::vector<Real>& results, Real gain, Precision precision) {
  const bool single = precision == Precision::F32;
  const Real largest =
      single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  const bool overflow =
      !std::all_of(results.begin(), results.end(), [&](Real y) { return std::abs(y) <= largest; });
  const bool underflow = gain > 0 && gain < std::ldexp(1 / largest, 8);
  if (!overflow && !underflow) return;
  throw BadInput(
      fmt::format("the results of the formula {} {} for inputs near 1",
                  overflow ? "overflow" : "underflow", name_of(precision)),
      fmt::format("scale the formula {}, so that it can be checked", overflow ? "down" : "up"));
}

/// The transforms of a batch in a row, from the contents of their arrays.
std::vector<Real> gathered(const std::vector<Real>& contents, const ArrayMap& map) {
  std::vector<Real> values;
  for (Size transform = 0; transform < map.batch.extent; ++transform) {
    for (Size real = 0; real < map.reals(); ++real)
      values.push_back(contents[map.place_of(transform, real)]);
  }
  return values;
}

/// Whether the arrays differ only where the transforms have their values.
bool keeps_gaps(const std::vector<Real>& before, std::vector<Real> after, const ArrayMap& map) {
  for (Size transform = 0; transform < map.batch.extent; ++transform) {
    for (Size real = 0; real < map.reals(); ++real)
      after[map.place_of(transform, real)] = before[map.place_of(transform, real)];
  }
  return std::equal(before.begin(), before.end(), after.begin(),
                    [](Real a, Real b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

std::vector<Real> exact_results(const Specification& specification, Reference reference,
                                const std::vector<Real>& x) {
  const Shape& shape = specification.formula.shape();
  const Formula batch = identity(specification.layout.batch);
  if (reference == Reference::Evaluator)
    return evaluate_reals(tensor(batch, specification.matrix()), shape.input, x);
  const auto [after, before] = weights_of(specification.formula, specification.norm);
  const std::vector<Real> y = fftw_evaluate(specification.formula, batch.rows(),
                                            evaluate_reals(tensor(batch, before), shape.input, x));
  return evaluate_reals(tensor(batch, after), shape.output, y);
}

}  // namespace

Judge::Judge(const Specification& specification, Precision precision, Reference reference,
             std::uint64_t seed)
    : arrays_(specification.arrays()), precision_(precision) {
  const Formula& formula = specification.formula;
  const ErrorBound bound = error_bound(formula);
  bound_ = std::ldexp(static_cast<double>(bound.roundings), 1 - significant_bits(precision));

  const Size reals = arrays_.in.batch.extent * std::max(arrays_.in.reals(), formula.rows());
  for (Size trial = 0; trial < std::clamp<Size>(sample_reals / reals, 1, most_trials); ++trial) {
    std::vector<Real> input = random_reals(arrays_.in.arrays() * arrays_.in.length,
                                           seed * most_trials + trial, significant_bits(precision));
    const std::vector<Real> x = gathered(input, arrays_.in);
    std::vector<Real> results = exact_results(specification, reference, x);
    check_range(results, bound.gain, precision);
    const Real size = error_scale(formula, x, results);
    trials_.push_back({std::move(input), std::move(results), size});
  }
}

Verdict Judge::operator()(const Call& function, const std::vector<Placement>& placements) const {
  Verdict verdict{.bound = bound_};
  Real error = 0, size = 0;
  for (std::size_t run = 0; run < std::max(trials_.size(), placements.size()); ++run) {
    const Trial& trial = trials_[run % trials_.size()];
    CallBuffers buffers(arrays_, precision_, placements[run % placements.size()]);
    buffers.assign_input(trial.input);
    const std::vector<Real> before = buffers.output();
    const int status = function(buffers.pointers());
    const std::vector<Real> after = buffers.output();
    if (status != 0 || !keeps_gaps(before, after, arrays_.out) ||
        (!arrays_.in_place && buffers.input() != trial.input))
      verdict.well_behaved = false;
    error = std::hypot(error, distance(gathered(after, arrays_.out), trial.results));
    size = std::hypot(size, trial.size);
  }
  verdict.error = error == 0 ? 0 : static_cast<double>(error / size);
  return verdict;
}

}  // namespace volute
