// The default code for every named transform, against FFTW or the reference evaluator.

#include "formula/spl/transforms.hpp"

#include <cmath>
#include <limits>

#include "formula/reference/accuracy.hpp"
#include "formula/text/parse.hpp"
#include "runtime/toolchain/compiler.hpp"
#include "runtime/verify/host_array.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

/// Every size up to 64, some large ones, and some in several dimensions.
std::vector<Formula> sizes_of(Family family) {
  std::vector<std::vector<Size>> all{{100}, {400}, {480}, {1009}, {1024}, {4096}};
  for (Size n = 1; n <= 64; ++n) all.push_back({n});
  if (!is_lapped(family)) all.insert(all.end(), {{8, 8}, {5, 12}, {64, 64}, {6, 7, 9}});
  std::vector<Formula> formulas;
  for (const std::vector<Size>& extents : all) {
    if (std::all_of(extents.begin(), extents.end(), [&](Size n) { return has_size(family, n); }))
      formulas.push_back(transform(family, extents));
  }
  return formulas;
}

TEST_CASE("a sample of each transform is within the error bound, and in vector instructions") {
  Random random(16);
  std::vector<Generated> all;
  for (const Family family : all_families()) {
    const std::vector<Formula> formulas = sizes_of(family);
    for (const Formula& formula :
         {random.among(formulas), random.among(formulas), formulas[random.between(0, 1)]}) {
      all.push_back(generate_another(formula, options_for(random.target())));
    }
  }
  check_compiled(all);
  check_vectorised(all);
}

TEST_CASE("every transform is within the error bound, and in vector instructions", "[.sweep]") {
  for (const Family family : all_families()) {
    std::vector<Generated> all;
    for (const Formula& formula : sizes_of(family)) {
      for (const Precision precision : {Precision::F64, Precision::F32})
        all.push_back(generate_another(formula, {.precision = precision}));
    }
    check_compiled(all);
    check_vectorised(all);
  }
}

TEST_CASE("every transform takes O(n log n) operations at awkward sizes") {
  for (const Family family : all_families()) {
    for (const Size n : {2879, 2878}) {
      if (!has_size(family, n)) continue;
      INFO(name_of(family) << ' ' << n);
      const auto size = static_cast<double>(n);
      CHECK(static_cast<double>(
                generate(transform(family, n), {.isa = "scalar"}).operations.total()) <=
            60 * size * std::log2(size));
    }
  }
}

TEST_CASE("real and symmetric data halves the operations, at primes and odd periods too") {
  const auto operations = [](const char* formula) {
    return static_cast<double>(
        generate(parse_formula(formula), {.isa = "scalar"}).operations.total());
  };
  // Beside each is the transform that does the same without using the symmetry.
  for (const auto& [halved, whole] : {std::pair("RDFT(1009)", "DFT(1009)"),
                                      {"IRDFT(2039)", "IDFT(2039)"},
                                      {"DCT4(1215)", "DFT(1215)"},
                                      {"DST4(1009)", "DFT(1009)"},
                                      {"DCT1(1216)", "RDFT(2430)"},
                                      {"DST1(1214)", "RDFT(2430)"},
                                      {"DCT1(1010)", "RDFT(2018)"},
                                      {"DST1(2038)", "RDFT(4078)"}}) {
    INFO(halved);
    CHECK(operations(halved) <= 0.62 * operations(whole));
  }
}

TEST_CASE("cases that FFT libraries have got wrong are right on every instruction set") {
  struct Case {
    std::string formula;
    std::vector<Real> input, output;
    Norm norm = Norm::None;
  };
  const Real huge = std::numeric_limits<double>::infinity();
  const std::vector<Real> spectrum{3.46410162, -1.41421356, 0};
  const std::vector<Case> cases{
      {"RDFT(16)",
       std::vector<Real>(16, 1),
       {16, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}},
      {"Take(2, 4) * DFT(4)", {1, 0, 2, 0, 3, 0, 4, 0}, {10, 0, -2, 2}},
      {"RDFT(5)", {1, 2, 3, 4, 5}, {15, 0, -2.5, 3.4409548, -2.5, 0.8122992}},
      {"RDFT(6)", {1, 2, 3, 4, 5, 6}, {21, 0, -3, 5.1961524, -3, 1.7320508, -3, 0}},
      {"IRDFT(8)",
       {0, 0, 0, 1, 0, 2, 0, 3, 0, 4},
       {0, -9.6568542, 4, -1.6568542, 0, 1.6568542, -4, 9.6568542}},
      {"IRDFT(4)", {1, huge, 0, 0, 1, huge}, {2, 0, 2, 0}},
      {"DST1(1)", {3}, {6}},
      {"DFT(1)", {3, 4}, {3, 4}},
      {"DCT3(3) * DCT2(3)", {1, 2, 3}, {6, 12, 18}},
      {"DCT2(3)", {1, 2, 3}, spectrum, Norm::Ortho},
      {"DCT3(3)", spectrum, {1, 2, 3}, Norm::Ortho},
  };
  std::vector<Generated> all;
  std::vector<Sources> sources;
  for (const Target& target : host_targets()) {
    for (const Case& each : cases) {
      Options options = options_for(target);
      options.norm = each.norm;
      sources.push_back(
          all.emplace_back(generate_another(parse_formula(each.formula), options)).sources);
    }
  }
  const std::vector<Callable> functions = Compiler::find().compile(sources);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Case& each = cases[i % cases.size()];
    CallBuffers buffers(all[i].specification.arrays(), all[i].target.precision);
    buffers.assign_input(each.input);
    INFO(describe(all[i]));
    REQUIRE(functions[i](buffers.pointers()) == 0);
    CHECK(distance(buffers.output(), each.output) <= 3e-7 * norm(each.output));
  }
}

TEST_CASE("dimensions of one point add no error") {
  std::vector<Generated> all;
  for (const Family family : {Family::Dct2, Family::Dct4, Family::Dst4}) {
    for (const Norm norm : {Norm::None, Norm::Ortho})
      all.push_back(generate_another(transform(family, {1, 1, 1, 1, 1, 1, 1}), {.norm = norm}));
  }
  check_compiled(all);
}

TEST_CASE("the backward real DFT leaves its input alone on every instruction set") {
  std::vector<Generated> all;
  for (const Target& target : host_targets()) {
    for (const char* text : {"IRDFT(256)", "IRDFT([16, 16])"})
      all.push_back(generate_another(parse_formula(text), options_for(target)));
  }
  check_compiled(all);
}

}  // namespace
}  // namespace volute::test
