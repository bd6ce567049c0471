#include "driver/factor_by_factor.hpp"

#include <algorithm>

#include "driver/names.hpp"
#include "formula/spl/analysis/algebra.hpp"
#include "formula/spl/constructors.hpp"
#include "runtime/peers/fftw.hpp"
#include "runtime/verify/host_array.hpp"

namespace volute {

namespace {

/// In the order of the text. An application folds real scalars into its data, so they are left out.
void collect_factors(const Formula& formula, std::vector<Formula>& factors) {
  const Framed framed(formula);
  if (!framed.core.is<spl::Product>()) return factors.push_back(framed.around(framed.core));
  for (const Formula& each : framed.core.operands()) collect_factors(framed.around(each), factors);
}

bool holds_transform(const Formula& f) {
  return f.is<spl::Dft>() || f.is<spl::Transform>() ||
         std::ranges::any_of(f.operands(), holds_transform);
}

}  // namespace

std::vector<Generated> generate_factors(const Formula& formula, const Options& options) {
  constexpr std::size_t most_factors = 8;
  std::vector<Formula> operands;
  collect_factors(formula, operands);
  const Arrays arrays = arrays_for(formula, options.layout);
  const bool contiguous = arrays.in.is_contiguous() && arrays.out.is_contiguous() &&
                          !arrays.in_place && options.layout.is_plain() &&
                          !is_fixed_point(options.precision);
  if (operands.size() < 2 || operands.size() > most_factors || !contiguous ||
      std::ranges::none_of(operands, fftw_offers))
    return {};

  std::vector<Generated> factors;
  Options each = options;
  each.layout = {.batch = options.layout.batch};
  each.name = options.name.value_or(default_name(formula, options.precision));
  each.ruletree.reset();
  each.wisdom.reset();
  each.budget_seconds /= static_cast<double>(operands.size());
  Domain domain = formula.shape().input;
  for (auto factor = operands.rbegin(); factor != operands.rend(); ++factor) {
    const bool on_pairs = domain != factor->shape().input;
    factors.push_back(generate(on_pairs ? interleaved(*factor) : *factor, each));
    domain = factor->output_for(domain);
  }
  return factors;
}

std::optional<Contender> factor_by_factor(const std::vector<CompiledFactor>& factors,
                                          Provider provider, const std::vector<void*>& arrays) {
  const Target& target = factors.front().generated.target;
  Size longest = 0, work_bytes = 0;
  for (const auto& [factor, function] : factors) {
    longest = std::max(longest, factor.specification.arrays().out.length);
    work_bytes = std::max(work_bytes, factor.work_bytes);
  }
  const std::vector<HostArray> buffers{
      {longest, target.precision}, {longest, target.precision}, HostArray::scratch(work_bytes)};
  std::vector<CallBuffers> diagonals;
  std::vector<Contender> calls;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    const Specification& factor = factors[i].generated.specification;
    if (provider == Provider::Fftw && !fftw_offers(factor.formula) &&
        holds_transform(factor.formula))
      return std::nullopt;
    std::vector<void*> pointers =
        diagonals.emplace_back(factor.arrays(), target.precision).pointers();
    pointers[0] = i == 0 ? arrays[0] : buffers[(i - 1) % 2].data();
    pointers[1] = i + 1 == factors.size() ? arrays[1] : buffers[i % 2].data();
    // FFTW is faster where it may overwrite its input, which is the caller's only for the first
    // factor.
    const std::optional<Contender> call =
        provider == Provider::Fftw && fftw_offers(factor.formula)
            ? fftw_measured_plan(factor.formula, factor.arrays(), target.precision, target.threads,
                                 pointers, i == 0 ? Input::Kept : Input::Spent)
            : contender_for(factors[i].function, pointers, buffers.back().data());
    if (!call) return std::nullopt;
    calls.push_back(*call);
  }
  return [calls, kept = std::pair(buffers, diagonals)](Size times) {
    for (Size i = 0; i < times; ++i) {
      for (const Contender& call : calls) call(1);
    }
  };
}

}  // namespace volute
