#include "tests/support/random.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>

#include "formula/spl/analysis/unrolled.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

std::uint64_t extra_seed() {
  const char* text = std::getenv("VOLUTE_TEST_SEED");
  return text != nullptr ? 1000 * std::stoull(text) : 0;
}

}  // namespace

std::vector<Family> all_families() {
  std::vector<Family> all;
  for (int i = 0; i <= static_cast<int>(Family::Dst8); ++i) all.push_back(static_cast<Family>(i));
  return all;
}

Random::Random(std::uint64_t seed) : engine_(seed + extra_seed()) {}

std::vector<Target> host_targets() {
  std::vector<Target> targets;
  for (const Isa& isa : all_isas()) {
    if (isa.on_host() && isa.architecture != Architecture::Other)
      targets.insert(targets.end(), {{&isa, Precision::F64}, {&isa, Precision::F32}});
  }
  return targets;
}

Target Random::target() { return among(host_targets()); }

Target Random::any_target() {
  std::vector<const Isa*> isas;
  for (const Isa& isa : all_isas()) {
    if (!isa.microcontroller) isas.push_back(&isa);
  }
  return {among(isas), one_in(2) ? Precision::F64 : Precision::F32, threads()};
}

Size Random::threads() { return one_in(3) ? among<Size>({2, 3, 4, 8, 64}) : 1; }

Generated Random::combination(const Target& target, bool many) {
  // Very long code would only make the test slow, but it has to stay rare. NAME_many has several
  // copies of the code, so there about every other draw is long.
  const int most_draws = many ? 12 : 6;
  for (int draw = 0; draw < most_draws; ++draw) {
    const bool typed = one_in(3);
    const Formula drawn = !typed      ? named(one_in(8) ? 600 : 70)
                          : one_in(2) ? chain()
                          : one_in(2) ? formula()
                                      : pipeline();
    Options options = options_for(target);
    options.layout = layout(drawn);
    if (one_in(3)) options.layout = with_storage(options.layout, drawn);
    options.many = many;
    if (!typed && !is_lapped(as_transform(drawn).value().family)) {
      options.norm =
          among<Norm>({Norm::None, Norm::None, Norm::Backward, Norm::Ortho, Norm::Forward});
    }
    if (one_in(2)) options.ruletree = to_string(ruletree(normalised(drawn, options.norm)));
    Generated generated = generate_another(drawn, options);
    if (generated.sources.source.size() < 200000) return generated;
  }
  throw std::logic_error("all draws in a row gave over 200 kB of source");
}

Formula Random::formula() {
  if (one_in(4)) return over_reals(2);
  const Size cols = one_in(2) ? among<Size>({8, 12, 16, 24, 32, 36, 48, 64}) : between(1, 40);
  const Size rows = one_in(4) ? between(1, 40) : cols;
  return matrix(rows, cols, !one_in(3), 3);
}

Formula Random::named(Size points) {
  const Family family = among(all_families());
  std::vector<Size> extents(is_lapped(family) || !one_in(4) ? 1 : between(2, 3));
  const Size most = extents.size() == 1 ? points : extents.size() == 2 ? 16 : 6;
  for (Size& n : extents) {
    while (!has_size(family, n))
      n = one_in(3) ? round_up(between(1, most), 4) : between(1, one_in(4) ? 6 : most);
  }
  return transform(family, extents);
}

DataLayout Random::guru_layout(const Formula& formula) {
  const Shape& shape = formula.shape();
  DataLayout drawn{
      .split = (shape.input == Domain::Complex || shape.output == Domain::Complex) && one_in(3),
      .in_place = one_in(3)};
  drawn.batch.resize(between(1, 3));
  for (Size& count : drawn.batch) count = among<Size>({1, 2, 3, 8});
  const auto spacing = [&](std::vector<Size> extents) -> Spacing {
    const Size rank = count_of(extents);
    extents.insert(extents.end(), drawn.batch.begin(), drawn.batch.end());
    std::vector<Size> strides(extents.size());
    Size step = one_in(4) ? 3 : 1;
    for (Size left = count_of(extents); left > 0;) {
      const Size i = between(0, count_of(extents) - 1);
      if (strides[i] != 0) continue;
      strides[i] = one_in(4) ? -step : step;
      step = step * extents[i] + (one_in(3) ? between(1, 3) : 0);
      --left;
    }
    return {PerDimension({strides.begin(), strides.begin() + rank}),
            PerDimension({strides.begin() + rank, strides.end()})};
  };
  const auto [in, out] = extents_of(formula);
  drawn.in = spacing(in);
  drawn.out = in == out && one_in(2) ? drawn.in : spacing(out);
  return drawn;
}

DataLayout Random::layout(const Formula& formula) {
  for (;;) {
    DataLayout drawn{.batch = one_in(3) ? 1 : among<Size>({2, 3, 4, 8, 11, 16, 40}),
                     .split = one_in(3),
                     .in_place = one_in(3)};
    if (drawn.split && drawn.in_place && formula.shape().input != formula.shape().output) continue;
    const auto spacing = [&](Size values) -> Spacing {
      const Size stride = one_in(2) ? 1 : between(2, 5);
      if (one_in(4)) return {drawn.transforms() * stride + between(0, 1), stride};
      if (one_in(2)) return {stride};
      return {stride, one_in(4) ? between(0, values) : values * stride + between(0, 5)};
    };
    drawn.in = spacing(formula.cols());
    drawn.out = one_in(2) ? drawn.in : spacing(formula.rows());
    if (refusal([&] { arrays_for(formula, drawn); }) == "accepted") return drawn;
  }
}

Size Random::divisor_of(Size n) {
  const std::vector<Size> divisors = proper_divisors(n);
  return divisors.empty() || one_in(8) ? among<Size>({1, n}) : among(divisors);
}

std::vector<Scalar> Random::scalars(Size count, bool complex) {
  std::vector<Scalar> list;
  for (Size i = 0; i < count; ++i) {
    Scalar x(between(-3, 3));
    if (one_in(2)) x = x / Scalar(between(2, 7));
    if (complex && one_in(2)) x = x * Scalar::root(12, between(0, 11));
    list.push_back(x);
  }
  return list;
}

Formula Random::matrix(Size rows, Size cols, bool complex, int depth) {
  std::vector<Formula> parts;
  const auto add = [&](Size r, Size c) { parts.push_back(matrix(r, c, complex, depth - 1)); };
  switch (depth == 0 ? 0 : between(0, 12)) {
    case 1:
    case 2:
    case 3: {
      const Size inner = one_in(4) ? between(1, 2 * cols) : cols;
      add(rows, inner);
      add(inner, cols);
      return product(parts);
    }
    case 4:
    case 5:
    case 6: {
      const Size k = divisor_of(std::gcd(rows, cols));
      add(rows / k, cols / k);
      parts.push_back(one_in(3) ? matrix(k, k, complex, depth - 1) : identity(k));
      if (one_in(2)) std::swap(parts[0], parts[1]);
      return tensor(parts);
    }
    case 7: {
      if (std::min(rows, cols) == 1) break;
      const Size r = between(1, rows - 1), c = rows == cols ? r : between(1, cols - 1);
      add(r, c);
      add(rows - r, cols - c);
      return direct_sum(parts);
    }
    case 8: add(rows, cols); return scaled(scalars(1, complex)[0], parts[0]);
    case 9: add(cols, rows); return one_in(2) ? transpose(parts[0]) : adjoint(parts[0]);
    case 10:
      if (rows % 2 != 0 || cols % 2 != 0) break;
      return interleaved(matrix(rows / 2, cols / 2, true, depth - 1));
    case 11:
      if (rows != cols) break;
      // A high power is of something that keeps the norm, so that it cannot overflow.
      if (one_in(3))
        return power(
            rotation(rows, 1) * (complex ? twiddles(rows, divisor_of(rows)) : reversal(rows)), 19);
      add(rows, cols);
      return power(parts[0], between(0, 2));
    case 12: return stack(rows, cols, complex, depth - 1);
    default: break;
  }
  return leaf(rows, cols, complex);
}

Formula Random::leaf(Size rows, Size cols, bool complex) {
  if (rows * cols <= 100 && one_in(4))
    return volute::matrix(rows, cols, scalars(rows * cols, complex));
  if (one_in(12)) return ones(rows, cols);
  if (one_in(5)) return block(rows, cols, complex);
  if (rows == cols) return square_leaf(rows, complex);
  const Formula square = square_leaf(std::max(rows, cols), complex);
  return rows < cols ? take(rows, cols) * square : square * pad(rows, cols);
}

Formula Random::square_leaf(Size n, bool complex) {
  if (one_in(8)) {
    const auto family =
        among<Family>({Family::Dct2, Family::Dct3, Family::Dct4, Family::Dst1, Family::Dst3,
                       Family::Dht, Family::Dct5, Family::Dct8, Family::Dst7});
    return transform(family, n);
  }
  switch (between(0, complex ? 14 : 7)) {
    case 0: return reversal(n);
    case 1: return stride(n, divisor_of(n));
    case 2: return rotation(n, between(0, n));
    case 3: return random_diagonal(n, complex);
    case 4: return circulant(n, scalars(between(1, std::min<Size>(n, 4)), complex));
    case 5: {
      std::vector<Size> sources;
      for (Size i = 0; i < n; ++i) sources.insert(sources.begin() + between(0, i), i);
      return permutation(sources);
    }
    case 6: return is_prime(n) ? powers(n, smallest_generator(n)) : identity(n);
    case 7: return n % 2 == 0 ? tensor(butterfly(), identity(n / 2)) : identity(n);
    case 8: return twiddles(n, divisor_of(n));
    case 9: return phase(n, 2 * n + 1, {1, between(0, n), 3});
    default: break;
  }
  const Size root = between(-n, n);
  return dft(n, std::gcd(root, n) == 1 ? root : -1);
}

Formula Random::over_reals(int depth) {
  const Size n = between(1, 16);
  std::vector<Formula> factors{matrix(n, n, true, 1)};
  if (one_in(2))
    factors.push_back(direct_sum(conjugation(n), matrix(2, 2, true, 0)) * pad(n + 2, n));
  if (factors.size() == 2) factors[0] = factors[0] * take(n, n + 2);
  if (one_in(2)) factors.push_back(pack(n) * matrix(2 * n, 2 * n, false, 1));
  Formula f = unpack(n) * product(factors);
  f = matrix(2 * n, 2 * n, false, 1) * f;
  if (one_in(3)) f = (one_in(2) ? pack(n) : transform(Family::Rdft, 2 * n)) * f;
  if (one_in(8)) f = interleaved(f);
  if (one_in(2)) f = adjoint(f);
  if (depth == 0 || one_in(2)) return f;
  const Size k = between(2, 5);
  const Formula other = one_in(2) ? identity(k) : matrix(k, k, false, 0);
  return one_in(4) ? direct_sum(f, f) : one_in(2) ? tensor(f, other) : tensor(other, f);
}

Schedule Random::schedule() {
  const Schedule common{Parameter::Pairs, Parameter::Blocked, Parameter::Compact,
                        Parameter::DepthFirst, Parameter::Tiled};
  // What is drawn from a copy of the engine leaves the other draws of a seed as they are.
  const Schedule drawn_aside{Parameter::Enclosed, Parameter::ResidentBlocks, Parameter::Prescaled,
                             Parameter::Shared};
  Random aside = *this;
  Schedule schedule;
  for (const auto& [parameter, name, targets, unit, tried] : all_parameters) {
    Random& random = drawn_aside.has(parameter) ? aside : *this;
    if (parameter == Parameter::Unroll || parameter == Parameter::Serial ||
        !random.one_in(common.has(parameter) ? 2 : 4))
      continue;
    const Amount amount = unit.empty() ? random.among<Amount>({{}, {}, {}, Amount::off()})
                                       : random.among<Amount>({{},
                                                               {},
                                                               Amount::off(),
                                                               Amount::percent(50),
                                                               Amount::percent(200),
                                                               Amount::exactly(0),
                                                               Amount::exactly(256)});
    schedule = schedule.with(parameter, amount);
  }
  return schedule;
}

Ruletree Random::ruletree(const Formula& formula) {
  const Ruletree tree = subtree(formula, false);
  return with_schedule(tree, schedule());
}

Ruletree Random::subtree(const Formula& formula, bool unrolled) {
  const bool unroll = !unrolled && formula.shape().constant && !formula.shape().has_map &&
                      unrolled_size(formula) <= 80 && !one_in(4);
  std::vector<const Rule*> rules;
  for (const Rule* rule : all_rules()) {
    const bool fits = unroll || unrolled ? !rule->for_loops_only : !rule->for_codelets_only;
    if (fits && !rule->applications(formula).empty()) rules.push_back(rule);
  }
  if (rules.empty()) return subtree(formula, false);
  const Rule& rule = *among(rules);
  const RuleApplication application = among(rule.applications(formula));
  std::vector<Ruletree> children;
  for (const Formula& child : application.children)
    children.push_back(subtree(child, unroll || unrolled));
  const Schedule own = unroll ? Schedule{Parameter::Unroll} : one_in(10) ? schedule() : Schedule{};
  return make_ruletree(formula, rule, application.parameters, children, own);
}

}  // namespace volute::test
