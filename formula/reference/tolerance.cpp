#include "formula/reference/tolerance.hpp"

#include <algorithm>
#include <cmath>

#include "formula/reference/accuracy.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/analysis/unrolled.hpp"
#include "formula/spl/constructors.hpp"

namespace volute {
namespace {

/// Code may round in other places and orders than the factors in turn, and be so much worse.
constexpr int leeway = 8;
/// Half a thousandth of the result. Beyond it, the leeway shrinks to 2.
constexpr double plainly_wrong = 0x1p-11;

bool is_named(const Formula& formula) {
  return formula.is<spl::Dft>() || formula.is<spl::Transform>();
}

/// A few samples only estimate an output's error. The true error over the estimate has Student's t
/// distribution, and the margin makes it pass its limit about once in 10^8 or less.
struct Sampling {
  int samples;
  int margin;
};

Sampling sampling_for(const Formula& formula) {
  constexpr double most_cheap_work = 1 << 24;
  return unrolled_size(formula) <= most_cheap_work ? Sampling{8, 16} : Sampling{4, 128};
}

/// The root mean square of each output's error.
std::vector<Real> typical_errors(RoundedEvaluator evaluator, int samples,
                                 const std::vector<Real>& x, const std::vector<Real>& y) {
  std::vector<Real> errors(y.size());
  for (int sample = 0; sample < samples; ++sample) {
    const std::vector<Real> rounded = evaluator(x);
    for (std::size_t i = 0; i < y.size(); ++i) errors[i] += raised(rounded[i] - y[i], 2);
  }
  for (Real& error : errors) error = sqrt(error / samples);
  return errors;
}

Tolerance of_computing(const Specification& specification, const FloatFormat& format,
                       const std::vector<Real>& x, const std::vector<Real>& y) {
  const Formula formula =
      is_named(specification.formula) ? specification.formula : specification.matrix();
  const ErrorBound bound = error_bound(formula);
  const Real relative = ldexp(bound.roundings, 1 - format.digits), size = norm(y);
  if (is_named(formula))
    return {relative * size, {leeway * relative * size / sqrt(Real(count_of(y)))}};

  const Domain input = formula.shape().input;
  const Formula batch = tensor(identity(count_of(x) / parts_of(input) / formula.cols()), formula);
  const auto [samples, margin] = sampling_for(batch);
  std::vector<Real> singles =
      typical_errors({batch, input, format, Filters::ThroughDft}, samples, x, y);
  const Real in_turn = norm(singles);
  if (!is_finite(in_turn)) return {in_turn, {in_turn}};

  // The same rounded constant serves every repeat of a factor, so errors may add up in full.
  const Real usual = std::max(relative * size, leeway * in_turn);
  const auto limit = [&](int times) {
    return std::min(times * usual, std::max(plainly_wrong * size, times * 2 * in_turn));
  };
  const Real stretch = in_turn > 0 ? limit(margin) / in_turn : 0;
  for (Real& single : singles) single *= stretch;
  const bool has_gain = is_finite(bound.gain) && !formula.shape().has_map;
  return {has_gain ? std::min(limit(1), relative * bound.gain * norm(x)) : limit(1),
          std::move(singles)};
}

/// The most that rounding a result to the type of the output changes it.
Real rounding_of(const Real& y, ScalarType type) {
  if (range_of(type)) return 0.5;
  const auto [digits, max_exponent] = info_of(type).stored_format;
  return ldexp(Real(1),
               std::max(y == 0 ? -max_exponent : exponent_of(y), 3 - max_exponent) - digits - 1);
}

}  // namespace

Tolerance tolerance_for(const Specification& specification, const FloatFormat& format,
                        const std::vector<Real>& x, const std::vector<Real>& y) {
  Tolerance computing = of_computing(specification, format, x, y);
  if (!specification.layout.out_type) return computing;
  std::vector<Real> roundings, singles;
  for (Size i = 0; i < count_of(y); ++i) {
    roundings.push_back(
        rounding_of(abs(y[i]) + computing.of_output(i), *specification.layout.out_type));
    singles.push_back(computing.of_output(i) + roundings.back());
  }
  return {computing.whole + norm(roundings), std::move(singles)};
}

Tolerance tolerance_for(const RoundingError& stated, Size reals) {
  // The estimate takes all errors to be independent, which a few reals need not bear out.
  constexpr double of_estimate = 1.5, of_few_reals = 4, of_reference = 1e-3;
  const double whole =
      stated.noise * (of_estimate * std::sqrt(reals) + of_few_reals) + of_reference;
  // Code with no noise may still negate the lowest integer, which is then off by one.
  return {whole, {std::min(stated.worst, std::max(of_few_reals * whole, 1.0)) + of_reference}};
}

bool underflows(const Real& size, const FloatFormat& format) {
  constexpr int room = 8;
  return size != 0 && exponent_of(size) < room - format.max_exponent;
}

double input_scale(const Specification& specification, const FloatFormat& format) {
  const Formula& formula = specification.formula;
  if (is_named(formula)) return 1;
  const Domain input = formula.shape().input;
  const std::vector<Real> x = random_reals(formula.cols() * parts_of(input), 0, format.digits);
  const std::vector<Real> y = evaluate_reals(formula, input, x);
  RoundedEvaluator evaluator(formula, input, format, Filters::ThroughDft);
  const auto error_at = [&](int exponent) {
    std::vector<Real> values = x;
    for (Real& value : values) value = ldexp(value, exponent);
    values = evaluator(values);
    for (Real& value : values) value = ldexp(value, -exponent);
    return distance(values, y);
  };
  for (const int quarters : {0, 1, -1, 2, -2, 3, -3}) {
    const int exponent = quarters * format.max_exponent / 4;
    if (underflows(ldexp(norm(y), exponent), format)) continue;
    if (error_at(exponent) <= plainly_wrong / leeway * norm(y)) return std::ldexp(1.0, exponent);
  }
  return 1;
}

}  // namespace volute
