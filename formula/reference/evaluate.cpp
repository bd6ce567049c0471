#include "formula/reference/evaluate.hpp"

#include <limits>

#include "formula/error.hpp"
#include "formula/reference/accuracy.hpp"
#include "formula/reference/exact_numbers.hpp"
#include "formula/reference/rounding.hpp"

namespace volute {
namespace {

using Values = ExactNumbers::Values;

Values to_parts(const std::vector<Complex>& x) {
  Values parts;
  parts.reserve(x.size());
  for (const Complex& value : x) parts.push_back({value.real(), value.imag()});
  return parts;
}

std::vector<Complex> to_complex(const Values& parts) {
  std::vector<Complex> x;
  x.reserve(parts.size());
  for (const auto& [re, im] : parts) x.emplace_back(re, im);
  return x;
}

}  // namespace

Real ExactNumbers::sum(std::span<const Weighted<Real>> terms) {
  Real total;
  for (const auto& [weight, part] : terms) total += weight * part;
  return total;
}

Values ExactNumbers::mapped(const spl::Map& map, const Values& x,
                            const PointwiseRounding& rounding) {
  const std::size_t n = x.size() / map.names.size();
  std::vector<Complex> y, arguments(map.names.size());
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t a = 0; a < arguments.size(); ++a)
      arguments[a] = {x[a * n + i].re, x[a * n + i].im};
    y.push_back(evaluate(map.expression, arguments, rounding));
  }
  return to_parts(y);
}

std::optional<Values> ExactNumbers::whole(const Formula& f, const Values& x) {
  if (const auto* map = f.as<spl::Map>()) return mapped(*map, x);
  if (has_definition(f)) return Application(*this)(definition_of(f), x);
  const auto* node = f.as<spl::Dft>();
  if (node == nullptr) return std::nullopt;
  const Size n = f.rows();
  const std::vector<Complex> forward = dfts_.try_emplace(n, n).first->second(to_complex(x));
  // Bin k for the root ω^r is bin -r·k of the forward transform.
  Values y(n);
  for (Size k = 0; k < n; ++k) {
    const Complex& bin = forward[multiply_mod(-node->root, k, n)];
    y[k] = {bin.real(), bin.imag()};
  }
  return y;
}

std::vector<Complex> evaluate(const Formula& formula, const std::vector<Complex>& x) {
  ensure(count_of(x) == formula.cols(), "a formula is applied to a vector of its size");
  ExactNumbers numbers;
  return to_complex(Application(numbers)(formula, to_parts(x)));
}

// A part is noise if the coarser roundings of a few bits less move it by more than its own size.
std::vector<Complex> evaluate_without_noise(const Formula& formula, const std::vector<Complex>& x) {
  constexpr FloatFormat coarser = FloatFormat::boundless(Real::digits - 12);
  const Domain input = formula.input_for(Domain::Complex);
  std::vector<Real> reals;
  for (const Complex& value : x) {
    reals.push_back(value.real());
    if (input == Domain::Complex) reals.push_back(value.imag());
  }
  std::vector<Real> y = evaluate_reals(formula, input, reals);
  RoundedEvaluator rounded(formula, input, coarser, Filters::Direct);
  // Past a Map, a result may jump by more than its size, as arg does on the negative axis.
  const Real largest_noise = formula.shape().has_map
                                 ? ldexp(norm(reals), -std::numeric_limits<double>::digits)
                                 : std::numeric_limits<double>::infinity();
  for (int sample = 0; sample < 2; ++sample) {
    const std::vector<Real> again = rounded(reals);
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (abs(again[i] - y[i]) > abs(y[i]) && abs(y[i]) <= largest_noise) y[i] = 0;
    }
  }
  const Size parts = parts_of(formula.output_for(input));
  std::vector<Complex> values;
  for (Size i = 0; i < count_of(y); i += parts)
    values.emplace_back(y[i], parts == 2 ? y[i + 1] : 0);
  return values;
}

std::vector<Real> evaluate_reals(const Formula& formula, Domain input, const std::vector<Real>& x) {
  ensure(count_of(x) == formula.cols() * parts_of(input),
         "a formula is applied to a vector of its size");
  ExactNumbers numbers;
  return apply_to_reals(numbers, formula, input, x);
}

}  // namespace volute
