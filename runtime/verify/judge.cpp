#include "runtime/verify/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "formula/error.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/reference/test_inputs.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "os/libraries.hpp"
#include "runtime/peers/fftw.hpp"
#include "runtime/verify/host_array.hpp"

namespace volute {
namespace {

/// A small formula gets several inputs, so that its error is an average over about this many reals.
constexpr Size sample_reals = 1024;
constexpr Size most_trials = 16;
/// An output may be so small by chance that its error does not show, but hardly in two trials.
constexpr Size most_reals_tried_twice = Size{1} << 15;

/// A check needs results that neither overflow nor lose their last digits to underflow.
void check_range(const Formula& formula, const std::vector<Real>& results,
                 const Tolerance& tolerance, Precision precision) {
  const bool overflow = !is_finite(tolerance.whole);
  if (overflow && formula.shape().has_map)
    throw BadInput(
        "the formula cannot be checked: on random inputs, a Map gives values that are not finite",
        "keep its functions to where they have values, as in log(max(x, 1e-10))");
  const bool underflow = underflows(norm(results), format_of(precision));
  if (!overflow && !underflow) return;
  throw BadInput(
      fmt::format("the results of the formula, or values on the way to them, {} {}",
                  overflow ? "overflow" : "underflow", name_of(precision)),
      fmt::format("scale the formula {}, so that it can be checked", overflow ? "down" : "up"));
}

/// The transforms of a batch in a row, from the contents of their arrays.
std::vector<Real> gathered(const std::vector<Real>& contents, const ArrayMap& map) {
  std::vector<Real> values;
  for (Size transform = 0; transform < map.transforms(); ++transform) {
    for (Size real = 0; real < map.reals(); ++real)
      values.push_back(contents[map.place_of(transform, real)]);
  }
  return values;
}

/// Whether the arrays differ only where the transforms have their values.
bool keeps_gaps(const std::vector<Real>& before, std::vector<Real> after, const ArrayMap& map) {
  for (Size transform = 0; transform < map.transforms(); ++transform) {
    for (Size real = 0; real < map.reals(); ++real)
      after[map.place_of(transform, real)] = before[map.place_of(transform, real)];
  }
  return std::equal(before.begin(), before.end(), after.begin(), [](const Real& a, const Real& b) {
    return a == b || (is_nan(a) && is_nan(b));
  });
}

/// For an IRDFT, clears the columns that hold their own mirror images, but for their first row.
void make_hermitian(std::vector<Real>& contents, const Formula& formula, const ArrayMap& map) {
  const std::optional<spl::Transform> named = as_transform(formula);
  if (!named || named->family != Family::Irdft) return;
  const Size n = named->extents.back(), bins = bins_of(n);
  for (Size transform = 0; transform < map.transforms(); ++transform) {
    for (Size real = 2 * bins; real < map.reals(); ++real) {
      if (2 * (real / 2 % bins) % n == 0) contents[map.place_of(transform, real)] = 0;
    }
  }
}

std::vector<Real> exact_results(const Specification& specification, const ExactTransform& exact,
                                const std::vector<Real>& x) {
  const Shape& shape = specification.formula.shape();
  const Formula batch = identity(specification.layout.transforms());
  if (!exact) return evaluate_reals(tensor(batch, specification.matrix()), shape.input, x);
  if (specification.norm == Norm::None) return exact(x);
  const auto [after, before] = weights_of(specification.formula, specification.norm);
  const std::vector<Real> y = exact(evaluate_reals(tensor(batch, before), shape.input, x));
  return evaluate_reals(tensor(batch, after), shape.output, y);
}

ExactTransform in_this_process(const Specification& specification, Reference reference) {
  if (reference == Reference::Evaluator) return {};
  return [&](const std::vector<Real>& x) {
    return fftw_evaluate(specification.formula, specification.layout.transforms(), x);
  };
}

}  // namespace

Reference reference_for(const Formula& formula, Precision precision) {
  constexpr int spare_digits = 8;
  const bool finer =
      std::numeric_limits<long double>::digits >= digits_of(precision) + spare_digits;
  return finer && os::can_load_libraries() && fftw_offers(formula) ? Reference::Fftw
                                                                   : Reference::Evaluator;
}

Judge::Judge(const Specification& specification, Precision precision, Reference reference,
             std::uint64_t seed, Spectra spectra)
    : Judge(specification, precision, in_this_process(specification, reference), seed, spectra) {}

Judge::Judge(const Specification& specification, Precision precision, const ExactTransform& exact,
             std::uint64_t seed, Spectra spectra)
    : arrays_(specification.arrays()), precision_(precision) {
  const TestInputs inputs(specification, precision);
  const Size reals =
      arrays_.in.transforms() * std::max(arrays_.in.reals(), specification.formula.rows());
  const Size trials =
      std::clamp<Size>(sample_reals / reals, reals <= most_reals_tried_twice ? 2 : 1, most_trials);
  for (Size trial = 0; trial < trials; ++trial) {
    std::vector<Real> input = random_reals(arrays_.in.arrays() * arrays_.in.length,
                                           seed * most_trials + trial, digits_of(precision));
    for (Size i = 0; i < count_of(input); ++i) {
      const bool exists = i % arrays_.in.length < arrays_.in.of_array(i / arrays_.in.length).length;
      input[i] = exists ? inputs(static_cast<double>(input[i])) : 0;
    }
    if (spectra == Spectra::Hermitian) make_hermitian(input, specification.formula, arrays_.in);
    trials_.push_back(trial_for(std::move(input), specification, exact));
  }
  if (!is_fixed_point(precision)) return;
  for (const std::vector<Real>& x : extreme_inputs(specification, precision, seed)) {
    std::vector<Real> input = trials_.front().input;
    for (Size transform = 0; transform < arrays_.in.transforms(); ++transform) {
      for (Size real = 0; real < count_of(x); ++real)
        input[arrays_.in.place_of(transform, real)] = x[real];
    }
    trials_.emplace_back(trial_for(std::move(input), specification, exact)).is_extreme = true;
  }
}

Judge::Trial Judge::trial_for(std::vector<Real> input, const Specification& specification,
                              const ExactTransform& exact) const {
  const std::vector<Real> x = gathered(input, arrays_.in);
  Trial trial{std::move(input), exact_results(specification, exact, x)};
  if (!is_fixed_point(precision_)) {
    trial.tolerance = tolerance_for(specification, format_of(precision_), x, trial.results);
    check_range(specification.formula, trial.results, *trial.tolerance, precision_);
  }
  trial.results = as_stored(std::move(trial.results), specification.layout, precision_);
  trial.size = norm(trial.results);
  return trial;
}

Verdict Judge::operator()(const Call& function, const RoundingError& stated,
                          const std::vector<Placement>& placements) const {
  Verdict verdict;
  Real errors, allowed, size;
  const Tolerance in_fixed_point = tolerance_for(stated, count_of(trials_.front().results));
  for (std::size_t run = 0; run < std::max(trials_.size(), placements.size()); ++run) {
    const Trial& trial = trials_[run % trials_.size()];
    const Tolerance& tolerance = trial.tolerance ? *trial.tolerance : in_fixed_point;
    CallBuffers buffers(arrays_, precision_, placements[run % placements.size()]);
    buffers.assign_input(trial.input);
    const std::vector<Real> before = buffers.output();
    const int status = function(buffers.pointers());
    const std::vector<Real> after = buffers.output();
    if (status != 0 || !keeps_gaps(before, after, arrays_.out) ||
        (!arrays_.in_place && buffers.input() != trial.input))
      verdict.well_behaved = false;

    const std::vector<Real> computed = gathered(after, arrays_.out);
    for (Size i = 0; i < count_of(computed); ++i) {
      const Real error = computed[i] - trial.results[i];
      if (!trial.is_extreme) errors += error * error;
      const auto excess = static_cast<double>(abs(error) / tolerance.of_output(i));
      if (!(excess > verdict.excess)) continue;
      verdict.excess = excess;
      verdict.worst_output = i;
    }
    if (trial.is_extreme) continue;
    allowed = hypot(allowed, tolerance.whole);
    size = hypot(size, trial.size);
  }
  const auto relative = [&](const Real& x) {
    return x == 0 ? 0 : static_cast<double>(x / std::max(size, allowed));
  };
  verdict.error = relative(sqrt(errors));
  verdict.bound = relative(allowed);
  return verdict;
}

double Judge::error_of(const std::function<void()>& run, CallBuffers& buffers) const {
  const Trial& trial = trials_.front();
  buffers.clear_output();
  buffers.assign_input(trial.input);
  run();
  std::vector<Real> errors = gathered(buffers.output(), arrays_.out);
  for (std::size_t i = 0; i < errors.size(); ++i) errors[i] -= trial.results[i];
  return static_cast<double>(norm(errors) / trial.size);
}

}  // namespace volute
