// Constants of mixed scale and inputs near the ends of the range: code is right wherever its
// factors, applied in turn, are.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formula/number/decimal.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "runtime/toolchain/compiler.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

Real in_precision(const Real& x, Precision precision) {
  return precision == Precision::F32 ? static_cast<float>(x) : static_cast<double>(x);
}

std::vector<Real> times(std::vector<Real> x, const Real& factor, Precision precision) {
  for (Real& value : x) value = in_precision(value * factor, precision);
  return x;
}

struct Experiment {
  Generated generated;
  std::vector<Real> input;
};

std::vector<std::vector<Real>> outputs_of(const std::vector<Experiment>& experiments) {
  std::vector<Sources> sources;
  sources.reserve(experiments.size());
  for (const Experiment& each : experiments) sources.push_back(each.generated.sources);
  const std::vector<Callable> functions = Compiler::find().compile(sources);
  std::vector<std::vector<Real>> outputs;
  for (std::size_t i = 0; i < experiments.size(); ++i) {
    const Generated& generated = experiments[i].generated;
    CallBuffers buffers(generated.specification.arrays(), generated.target.precision);
    buffers.assign_input(experiments[i].input);
    REQUIRE(functions[i](buffers.pointers()) == 0);
    outputs.push_back(buffers.output());
  }
  return outputs;
}

/// Scalar code and the best vector code: one multiplies and adds, and the other may fuse the two.
std::vector<Options> plain_and_native(Precision precision) {
  return {{.precision = precision, .isa = "scalar"}, {.precision = precision}};
}

std::string product_text(const std::string& factor, int count) {
  return fmt::format("{}", fmt::join(std::vector(count, factor), " * "));
}

std::vector<Real> padded(std::vector<Real> x, Size length) {
  x.resize(length);
  return x;
}

TEST_CASE("each output is right by itself, whatever the sizes of the constants") {
  struct Case {
    std::string formula;
    Precision precision;
    std::vector<Real> input, output;
  };
  const std::vector<Real> level(256, 1000);
  const std::string sixteen_taps = fmt::format("{}", fmt::join(std::vector(16, 2048), ", "));
  // Filters with small taps in their second half, and their responses to an impulse.
  std::vector<Real> centred = padded({1, 0x1p-30}, 1024), faint(80, 0x1p-30);
  centred.back() = 0x1p-30;
  for (std::size_t j = 0; j < faint.size(); j += 2) faint[j] = j == 0 ? 1 : 0;
  const auto filter_of = [](const std::vector<Real>& taps) {
    std::vector<Scalar> scalars;
    scalars.reserve(taps.size());
    for (const Real& tap : taps) scalars.push_back(Scalar::of(tap, false));
    return to_string(circulant(count_of(taps), scalars));
  };
  const std::vector<Case> cases{
      {filter_of(centred), Precision::F32, padded({1}, 1024), centred},
      {filter_of(faint), Precision::F32, padded({1}, 80), faint},
      {"Mat([[1, 1e-18]]) * Diag([1, 1e18])", Precision::F64, {1, 1}, {2}},
      {"Tag(Mat([[1, 1e-30], [1, 0]]), unroll)", Precision::F64, {1, 1e30}, {2, 1}},
      {"DFT(4) * Diag([1, 1e-18, 1, 1])",
       Precision::F64,
       {0, 0, 1e18, 0, 0, 0, 0, 0},
       {1, 0, 0, -1, -1, 0, 0, 1}},
      {"Circulant(1024, [1, 1e-20])", Precision::F64, padded({1}, 1024), padded({1, 1e-20}, 1024)},
      {"Circulant(64, [1, 1e-25])^2", Precision::F32, padded({1e30}, 64),
       padded({1e30, 2e5, 1e-20}, 64)},
      {product_text("1/32768 * Circulant(256, [" + sixteen_taps + "])", 8), Precision::F32, level,
       level},
      {product_text("1/16 * Circulant(256, [1, 4, 6, 4, 1])", 40), Precision::F32, level, level},
      {"Circulant(256, [1, 4, 6, 4, 1])^40", Precision::F32, std::vector<Real>(256, 0x1p-100),
       std::vector<Real>(256, 0x1p60)},
      {"Circulant(1024, [0.5, 0.5])^80", Precision::F32, std::vector<Real>(1024, 4e36),
       std::vector<Real>(1024, 4e36)},
      {"Circulant(16384, [0.5, 0.5])^600", Precision::F32, std::vector<Real>(16384, 4e36),
       std::vector<Real>(16384, 4e36)},
      {"Circulant(1024, [0.5, 0.5])^80", Precision::F32, std::vector<Real>(1024, 1e-36),
       std::vector<Real>(1024, 1e-36)},
      {"Circulant(500, [0.5*i, 0.5*i])^80", Precision::F32, std::vector<Real>(1000, 4e36),
       std::vector<Real>(1000, 4e36)},
      {"1e-25 * 1e-25 * I(2)", Precision::F32, {1e30, 2e30}, {1e-20, 2e-20}},
      {"Tag(1e25 * J(2) * 1e25 * J(2), unroll)", Precision::F32, {1e-30, 2e-30}, {1e20, 2e20}},
      {"Diag([1e-25, 1]) * Diag([1e-25, 1])", Precision::F32, {1e30, 1}, {1e-20, 1}},
      {"Mat([[1e-30, 1e-30, 1e-30, 1e-30]])", Precision::F32, {3e38, 3e38, 3e38, 3e38}, {12e8}},
      {"F(2) * 1e-30 * I(2)", Precision::F32, {3e38, 2e38}, {5e8, 1e8}},
  };
  std::vector<Experiment> experiments;
  for (const Case& each : cases) {
    for (const Options& options : plain_and_native(each.precision))
      experiments.push_back({generate_another(parse_formula(each.formula), options), each.input});
  }
  const std::vector<std::vector<Real>> outputs = outputs_of(experiments);
  for (std::size_t i = 0; i < experiments.size(); ++i) {
    const Case& each = cases[i / 2];
    INFO(describe(experiments[i].generated));
    REQUIRE(outputs[i].size() == each.output.size());
    const Real closeness = each.precision == Precision::F32 ? 1e-5 : 1e-15;
    Size wrong = 0;
    for (std::size_t k = 0; k < each.output.size(); ++k)
      wrong += abs(outputs[i][k] - each.output[k]) <= closeness * abs(each.output[k]) ? 0 : 1;
    CHECK(wrong == 0);
  }
}

TEST_CASE("a transform of values near the ends of the range is finite and right") {
  const auto noise = [](Size length, double size) {
    return times(random_reals(length, 3), size, Precision::F32);
  };
  std::vector<Experiment> experiments;
  for (const auto& [formula, input] : std::vector<std::pair<std::string, std::vector<Real>>>{
           {"1e-25 * DHT(64) * 1e-25 * I(64)", noise(64, 1e30)},
           {"1e25 * DCT2(16) * 1e25 * I(16)", noise(16, 1e-30)},
           {"IDFT(16) * Diag(complex h[16]) * 1e-30 * DFT(16)", noise(32, 1e36)},
           {"DFT(65537)", padded({0x1p113}, 131074)},
           {"DFT(1009)", noise(2018, 1.7e36)},
           {"RDFT(257)", noise(257, 3e36)},
           {"DFT(47)", noise(94, 1e37)},
           {"DFT(240)", noise(480, 5e36)}}) {
    for (const Options& options : plain_and_native(Precision::F32))
      experiments.push_back({generate_another(parse_formula(formula), options), input});
  }
  const std::vector<std::vector<Real>> outputs = outputs_of(experiments);
  for (std::size_t i = 0; i < experiments.size(); ++i) {
    const Formula& f = experiments[i].generated.specification.formula;
    const std::vector<Real> exact = evaluate_reals(f, f.shape().input, experiments[i].input);
    INFO(describe(experiments[i].generated));
    CHECK(distance(outputs[i], exact) <= 1e-6 * norm(exact));
  }
}

TEST_CASE("a power of a filter whose gain no precision holds is refused") {
  CHECK(contains(refusal([] { generate(parse_formula("Circulant(4096, [1, 2, 3])^60000"), {}); }),
                 "too large for any precision"));
}

/// Draws products whose coefficients lie between 1e-30 and 1e30.
class Cascades {
 public:
  explicit Cascades(Random& random) : random_(random) {}

  Formula draw() {
    n_ = random_.among<Size>({2, 4, 6, 8, 16, 17, 24});
    level_ = 0;
    std::vector<Formula> factors;
    const bool filters_only = random_.one_in(6);
    for (Size count = filters_only ? random_.between(10, 40) : random_.between(2, 7); count > 0;
         --count)
      factors.insert(factors.begin(), filters_only ? smoothing() : factor());
    return product(factors);
  }

 private:
  Scalar number(Size decade) {
    const Scalar size = Scalar::literal(fmt::format("{}e{}", random_.between(1, 9), decade - 1));
    return random_.one_in(3) ? -size : size;
  }

  /// The data stays within sixty decades of the input, so that some input fits f32.
  Size next_decade() {
    const Size decade =
        random_.between(std::max<Size>(-29, -60 - level_), std::min<Size>(30, -level_ + 30));
    level_ += decade;
    return decade;
  }

  /// Of one decade, or with that as the largest.
  std::vector<Scalar> coefficients(Size count) {
    const Size top = next_decade();
    const bool mixed = random_.one_in(2);
    std::vector<Scalar> all{number(top)};
    while (count_of(all) < count)
      all.push_back(number(mixed && random_.one_in(2) ? random_.between(-29, top) : top));
    return all;
  }

  /// A filter with large taps, and the scalar that normalises it.
  Formula smoothing() {
    const Scalar unit = number(random_.between(-25, 25));
    return scaled(Scalar(1) / (Scalar(4) * unit), circulant(n_, {Scalar(3) * unit, unit}));
  }

  Formula factor() {
    switch (random_.between(0, 9)) {
      case 0:
      case 1: return diagonal(coefficients(n_));
      case 2: return n_ <= 8 ? matrix(n_, n_, coefficients(n_ * n_)) : reversal(n_);
      case 3: return circulant(n_, coefficients(2));
      case 4: return diagonal(NamedDiagonal{"w", Domain::Real, n_});
      case 5: return direct_sum(diagonal(coefficients(n_ - 1)), identity(1));
      default: break;
    }
    return scaled(
        number(next_decade()),
        random_.among<Formula>({identity(n_), rotation(n_, 1), dft(n_), dft(n_, 1),
                                twiddles(n_, n_ % 2 == 0 ? 2 : 1), transform(Family::Dht, n_),
                                transform(Family::Dct2, n_)}));
  }

  Random& random_;
  Size n_ = 1;
  Size level_ = 0;
};

/// Each factor and each scalar is applied exactly, and its results are rounded. They are infinite
/// unless every value on the way has room to be 2^8 times as large.
std::vector<Real> in_turn(const Formula& f, Domain domain, std::vector<Real> x,
                          Precision precision) {
  if (const auto* node = f.as<spl::Scaled>()) {
    x = times(in_turn(node->operands[0], domain, x, precision), node->factor.value().real(),
              precision);
  } else if (f.is<spl::Product>()) {
    for (auto factor = f.operands().rbegin(); factor != f.operands().rend(); ++factor)
      x = in_turn(*factor, domain, x, precision);
  } else {
    x = times(evaluate_reals(f, domain, x), 1, precision);
  }
  return times(times(x, 0x1p8, precision), 0x1p-8, precision);
}

/// Noise that is as large, or as small, as the factors in turn can take without losing digits.
std::optional<std::vector<Real>> extreme_input(const Formula& f, Precision precision, int end) {
  const auto [digits, max_exponent] = format_of(precision);
  const Domain domain = f.shape().input;
  const std::vector<Real> noise = random_reals(f.cols() * parts_of(domain), 5, digits);
  for (int exponent = max_exponent - 4; exponent > -max_exponent; exponent -= max_exponent / 32) {
    const std::vector<Real> x = times(noise, ldexp(Real(1), end * exponent), precision);
    const std::vector<Real> y = evaluate_reals(f, domain, x);
    if (distance(in_turn(f, domain, x, precision), y) <= ldexp(norm(y), 3 - digits)) return x;
  }
  return std::nullopt;
}

TEST_CASE("a random cascade of mixed scale is as right as its factors in turn") {
  constexpr int draws = 240;
  Random random(21);
  Cascades cascades(random);
  std::vector<Experiment> experiments;
  for (int i = 0; i < draws; ++i) {
    const Formula formula = cascades.draw();
    Target target = random.target();
    if (i % 4 != 0) target.precision = Precision::F32;
    if (auto input = extreme_input(formula, target.precision, random.one_in(2) ? 1 : -1))
      experiments.push_back({generate_another(formula, options_for(target)), std::move(*input)});
  }
  // The others are beyond the precision's range at any input.
  REQUIRE(10 * experiments.size() >= 8 * draws);

  const std::vector<std::vector<Real>> outputs = outputs_of(experiments);
  for (std::size_t i = 0; i < experiments.size(); ++i) {
    const auto& [generated, x] = experiments[i];
    const Formula& f = generated.specification.formula;
    const Precision precision = generated.target.precision;
    const std::vector<Real> expected = in_turn(f, f.shape().input, x, precision);
    INFO(describe(generated) << "\non inputs of norm " << to_string(norm(x), 3));
    CHECK(distance(outputs[i], expected) <= ldexp(norm(expected), 9 - format_of(precision).digits));
  }
}

}  // namespace
}  // namespace volute::test
