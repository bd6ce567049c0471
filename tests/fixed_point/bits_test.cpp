// One ruletree in fixed point gives the same bits wherever it runs.
#include "formula/text/parse.hpp"
#include "runtime/toolchain/compiler.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/fixed_point.hpp"
#include "tests/support/machines.hpp"

namespace volute::test {
namespace {

std::vector<Generated> code_of(const std::vector<FixedPointCase>& cases, const std::string& isa) {
  std::vector<Generated> all;
  all.reserve(cases.size());
  for (const FixedPointCase& each : cases) all.push_back(each.generate_for(isa));
  return all;
}

/// Noise, and a square wave between the two ends of the range.
std::vector<std::vector<Real>> outputs_of(const Generated& generated, const Call& call) {
  const std::vector<Real> noise = full_scale_noise(generated);
  const Real top = ldexp(Real(1), fraction_bits_of(generated.target.precision));
  std::vector<Real> square(noise.size());
  for (std::size_t i = 0; i < square.size(); ++i) square[i] = i / 4 % 2 == 0 ? -top : top - 1;
  return {output_for(generated, call, noise), output_for(generated, call, square)};
}

void check_equal_bits(const std::vector<FixedPointCase>& cases) {
  const std::vector<Generated> plain = code_of(cases, "scalar");
  const std::vector<Call> calls = calls_on({"cc -O1"}, plain);
  std::vector<std::vector<std::vector<Real>>> expected;
  for (std::size_t i = 0; i < cases.size(); ++i) expected.push_back(outputs_of(plain[i], calls[i]));

  const auto here = [](const char* name) {
    const Isa& isa = find_isa(name);
    return isa.on_host() ? Machine{"cc -O1"} : emulator_of(isa);
  };
  const auto check = [&](const char* isa, const std::string& place, const auto& calls_of) {
    std::vector<Generated> all;
    std::vector<std::size_t> numbers;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (for_precision(find_isa(isa), cases[i].options.precision) == nullptr) continue;
      all.push_back(cases[i].generate_for(isa));
      numbers.push_back(i);
    }
    const std::vector<Call> there = calls_of(all);
    for (std::size_t i = 0; i < all.size(); ++i) {
      INFO(describe(all[i]) << "\nwith " << place);
      CHECK((outputs_of(all[i], there[i]) == expected[numbers[i]]));
    }
  };
  for (const auto& each : {std::pair("avx2", here("avx2")),
                           {"avx512", here("avx512")},
                           {"neon", here("neon")},
                           {"scalar", cortex("m4")},
                           {"helium", cortex("m55")},
                           {"generic", s390x_with_vectors()},
                           {"generic", riscv_with_vectors()}})
    check(each.first, each.second.compiler,
          [&](const auto& all) { return calls_on(each.second, all); });
  check("wasm", "Node", calls_under_node);
}

/// Every fourth has a shift so small that its results saturate.
std::vector<FixedPointCase> sample_of(std::uint64_t seed, int count) {
  Random random(seed);
  std::vector<FixedPointCase> cases;
  for (int i = 0; i < count; ++i) {
    FixedPointCase& drawn = cases.emplace_back(FixedPointCase::draw(random));
    const Generated safe = drawn.generate_for("scalar");
    if (i % 4 == 3)
      drawn.options.shift = std::max(0, safe.specification.layout.shift.value().bits - 4);
  }
  return cases;
}

TEST_CASE("in fixed point, every instruction set gives the bits of scalar code") {
  std::vector<FixedPointCase> cases = sample_of(1, 8);
  for (const char* text : {"DFT(256)", "RDFT(160)"}) {
    FixedPointCase& each =
        cases.emplace_back(FixedPointCase{parse_formula(text), {.precision = Precision::Q15}});
    each.options.ruletree = each.generate_for("helium").ruletrees;
  }
  check_equal_bits(cases);
}

TEST_CASE(
    "a portable variant that a list of ruletrees lacks takes the scalar one's in fixed point") {
  const std::string tree = "v2:CooleyTukey(2,4)[Base,CooleyTukey(2,2)[Base,Base]]";
  Options options{.precision = Precision::Q15, .isa = "portable"};
  options.ruletree = fmt::format("scalar={0};avx2={0};avx512={0};neon={0}", tree);
  const std::string trees = generate(parse_formula("DFT(8)"), options).ruletrees;
  for (const char* isa : {"generic", "wasm"})
    CHECK(contains(trees, fmt::format("{}={}", isa, tree)));
  options.precision = Precision::F32;
  CHECK(contains(generate(parse_formula("DFT(8)"), options).ruletrees, "wasm=v2:"));
}

TEST_CASE("packed code tells the two parts of a factor of one half apart") {
  check_equal_bits({{parse_formula("IDFT([8, 1, 4])"),
                     {.precision = Precision::Q15,
                      .norm = Norm::Ortho,
                      .ruletree = "v2:Operands{pairs,registers,interleaved,prescaled}[Operands,"
                                  "RowColumn(0)[CooleyTukey(4,2)[CooleyTukey(2,2){unroll}[Base,"
                                  "Base],Base{unroll}],RowColumn(0){unroll}[Base,CooleyTukey(2,2)["
                                  "Base,Base]]]]"}}});
}

TEST_CASE("code for Cortex-M builds as C++ too") {
  const auto code_for = [](const char* isa, Precision precision) {
    return generate_another(parse_formula("RDFT(40)"), {.precision = precision, .isa = isa});
  };
  const CProject project({code_for("helium", Precision::Q15), code_for("helium", Precision::F32),
                          code_for("scalar", Precision::Q15)});
  CHECK(project
            .output_of("arm-none-eabi-g++ -mcpu=cortex-m55 -mfloat-abi=hard -O2 -Wall -Wextra -c "
                       "-x c++ all.c")
            .empty());
}

TEST_CASE("in fixed point, every instruction set gives the bits of scalar code in 200 cases",
          "[.sweep]") {
  for (std::uint64_t seed = 2; seed < 12; ++seed) check_equal_bits(sample_of(seed, 20));
}

}  // namespace
}  // namespace volute::test
