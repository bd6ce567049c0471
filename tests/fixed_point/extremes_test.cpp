// Code in fixed point keeps to its stated error, and no input makes it overflow.
#include <cmath>
#include <cstdint>

#include "formula/reference/evaluate.hpp"
#include "formula/reference/gain.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "runtime/loader.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/fixed_point.hpp"

namespace volute::test {
namespace {

/// Drives each real of the output to both of its ends, and gives the largest error of any output.
/// Code in doubles gives the signs of the matrix, and the exact results.
template <class Integer>
double error_at_extremes(const Generated& generated, const Callable& function) {
  const Generated doubles =
      generate_another(generated.specification.formula, {.search = Strategy::Quick});
  const Callable exact =
      Loader(obstacle_to_machine_code() ? Route::Compiler : Route::MachineCode, doubles.target)
          .load(doubles.function());
  const Arrays arrays = generated.specification.arrays();
  const Size cols = arrays.in.length, rows = arrays.out.length;
  std::vector<double> x(cols), y(rows);
  std::vector<bool> positive(rows * cols);
  for (Size col = 0; col < cols; ++col) {
    x[col] = 1;
    REQUIRE(exact({x.data(), y.data()}) == 0);
    x[col] = 0;
    for (Size row = 0; row < rows; ++row) positive[row * cols + col] = y[row] > 0;
  }

  using Limits = std::numeric_limits<Integer>;
  const double scale = std::ldexp(1.0, -generated.specification.layout.shift.value().bits);
  std::vector<Integer> in(cols), out(rows);
  double largest = 0;
  for (Size run = 0; run < 2 * rows; ++run) {
    for (Size col = 0; col < cols; ++col)
      x[col] = in[col] =
          positive[run / 2 * cols + col] == (run % 2 == 0) ? Limits::max() : Limits::min();
    REQUIRE(exact({x.data(), y.data()}) + function({in.data(), out.data()}) == 0);
    for (Size row = 0; row < rows; ++row)
      largest = std::max(largest, std::abs(out[row] - y[row] * scale));
  }
  return largest;
}

/// A sum that wraps around gives an error of half the range, and UBSan ends the process if an int
/// overflows.
void check_extremes(const std::vector<Generated>& all, const std::string& flags) {
  const CProject project(all);
  const std::string file = project.output_of(
      "cc -shared -fPIC -fsanitize=undefined -fsanitize-undefined-trap-on-error " + flags +
      " all.c -lm -o all.so && printf %s \"$PWD/all.so\"");
  const SharedLibrary library = SharedLibrary::open(file).value();
  for (const Generated& each : all) {
    INFO(describe(each));
    const Callable function(library, each.sources.name);
    const RoundingError stated = each.function().rounding_error().value();
    const double error = each.target.precision == Precision::Q15
                             ? error_at_extremes<std::int16_t>(each, function)
                             : error_at_extremes<std::int32_t>(each, function);
    CHECK(error <= std::min(stated.worst, 64 * stated.noise) + 1e-3);
    check_call(each, function);
  }
}

void check_every_transform(Precision precision) {
  for (const Family family : all_families()) {
    for (const char* isa : {"scalar", "native"}) {
      std::vector<Generated> small, large;
      const auto add = [&](std::vector<Generated>& all, Size n) {
        if (has_size(family, n))
          all.push_back(
              generate_another(transform(family, n), {.precision = precision, .isa = isa}));
      };
      for (Size n = 1; n <= 64; ++n) add(small, n);
      for (const Size n : {256, 400, 1024, 1536, 4096}) add(large, n);
      check_extremes(small, "-O0");
      check_extremes(large, "-Og");
    }
  }
}

TEST_CASE("no input overflows a sample of each transform in fixed point") {
  Random random(51);
  std::vector<Generated> all;
  for (const Family family : all_families()) {
    const Size n = is_lapped(family) ? 2 * random.between(1, 32) : random.between(2, 64);
    all.push_back(generate_another(
        transform(family, n),
        {.precision = random.one_in(3) ? Precision::Q31 : Precision::Q15, .isa = "scalar"}));
  }
  check_extremes(all, "-O0");
}

TEST_CASE("no input overflows any transform in q15", "[.sweep]") {
  check_every_transform(Precision::Q15);
}

TEST_CASE("no input overflows any transform in q31", "[.sweep]") {
  check_every_transform(Precision::Q31);
}

const DataLayout four_interleaved{4, {4, 1}, {4, 1}};

void check_random_formulas(std::uint64_t seed, std::size_t count) {
  Random random(seed);
  std::vector<Generated> all;
  while (all.size() < count) {
    FixedPointCase drawn = FixedPointCase::draw(random);
    drawn.options.threads = random.threads();
    if (all.size() % 4 == 3) drawn.options.layout = four_interleaved;
    all.push_back(drawn.generate_for(random.one_in(2) ? "scalar" : "native"));
  }
  check_compiled(all);
}

TEST_CASE("any formula in fixed point has the error that it states, in any layout") {
  check_random_formulas(52, 24);
}

TEST_CASE("600 formulas in fixed point have the errors that they state", "[.sweep]") {
  for (std::uint64_t seed = 53; seed < 63; ++seed) check_random_formulas(seed, 60);
}

TEST_CASE("the default shift is the least that holds the largest sum of a row") {
  Random random(63);
  for (int i = 0; i < 150; ++i) {
    const Formula formula = random.one_in(2) ? random.named(40) : random.formula();
    const Shape& shape = formula.shape();
    std::vector<Real> sums(shape.rows * parts_of(shape.output));
    for (Size col = 0, cols = shape.cols * parts_of(shape.input); col < cols; ++col) {
      std::vector<Real> unit(cols);
      unit[col] = 1;
      const std::vector<Real> column = evaluate_reals(formula, shape.input, unit);
      for (std::size_t row = 0; row < sums.size(); ++row) sums[row] += abs(column[row]);
    }
    const auto largest = static_cast<double>(*std::max_element(sums.begin(), sums.end()));
    const int bits = Shift{.gain = largest_gain({formula})}.safe_bits();
    INFO(to_string(formula));
    CHECK(largest <= std::ldexp(1.000001, bits));
    CHECK((bits == 0 || largest > std::ldexp(1.0, bits - 1)));
  }
}

TEST_CASE("a smaller shift keeps more bits of a quiet input, and saturates a loud one") {
  const Generated generated = generate_another(
      parse_formula("RDFT(64)"), {.precision = Precision::Q15, .shift = 2, .isa = "portable"});
  const Callable function = Compiler::find().compile(std::vector{generated.sources}).front();
  CHECK(output_for(generated, function, std::vector<Real>(64, 100)).front() == 1600);
  CHECK(output_for(generated, function, std::vector<Real>(64, 30000)).front() == 32767);
  CHECK(output_for(generated, function, std::vector<Real>(64, -30000)).front() == -32768);
  check_call(generated, function);
}

/// The signal-to-noise ratio of its code on white noise, which has to be about what it states.
double measured_decibels(const Formula& formula, const Options& options) {
  const Generated generated = generate_another(formula, options);
  const std::vector<Real> x = full_scale_noise(generated);
  std::vector<Real> exact = evaluate_reals(formula, formula.shape().input, x);
  for (Real& each : exact) each = ldexp(each, -generated.specification.layout.shift.value().bits);
  const std::vector<Real> y =
      output_for(generated, Compiler::find().compile(std::vector{generated.sources}).front(), x);
  const double decibels = 20 * std::log10(static_cast<double>(norm(exact) / distance(exact, y)));
  INFO(describe(generated));
  CHECK(std::abs(decibels - generated.function().rounding_error().value().decibels()) <= 1.5);
  return decibels;
}

// CMSIS-DSP 1.10 has 54.0 dB in q15 at that size, and 147.2 dB in q31.
TEST_CASE("DFT(1024) in fixed point is as accurate as CMSIS-DSP") {
  const Formula formula = parse_formula("DFT(1024)");
  CHECK(measured_decibels(formula, {.precision = Precision::Q15, .isa = "scalar"}) >= 54);
  CHECK(measured_decibels(formula, {.precision = Precision::Q31}) >= 147.2);
}

// A power of two near these sizes has 55 dB.
TEST_CASE("a large prime or a long filter loses less than two bits in fixed point") {
  const Options options{.precision = Precision::Q15, .isa = "scalar"};
  for (const char* text : {"DFT(1009)", "RDFT(1009)", "DCT1(1010)"})
    CHECK(measured_decibels(parse_formula(text), options) >= 43);
  std::vector<Scalar> taps;
  for (Size i = 0; i < 100; ++i) taps.push_back(Scalar(i % 9 - 3) / Scalar(250));
  CHECK(measured_decibels(fir(1024, taps), options) >= 55);
}

TEST_CASE("the stated error holds where errors add up in step, and where all cancels") {
  std::vector<Generated> all;
  for (const char* text : {"(DFT(16) / 4)^16", "Mat([[0.6, 0.8], [-0.8, 0.6]])^200", "I(8) - I(8)"})
    all.push_back(
        generate_another(parse_formula(text), {.precision = Precision::Q15, .isa = "scalar"}));
  check_compiled(all);
}

TEST_CASE("the stated error allows for a factor of -1, which is off by a whole bit") {
  const Options options{.precision = Precision::Q31, .isa = "scalar", .layout = {.batch = 64}};
  check_compiled({generate_another(parse_formula("Mat([[-2]])"), options)});
}

TEST_CASE("in fixed point, an interleaved batch keeps the parts of each value together") {
  const Options options{.precision = Precision::Q15, .isa = "scalar", .layout = four_interleaved};
  std::vector<Generated> all;
  for (const char* text : {"(DCT2(40) (x) I(3)) * DFT(120)", "DFT(120) * (DHT(40) (x) I(3))"})
    all.push_back(generate_another(parse_formula(text), options));
  check_compiled(all);
}

}  // namespace
}  // namespace volute::test
