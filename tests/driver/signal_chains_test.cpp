// What the blocks of a signal chain cost, and the functions and builds that a chain gives.
#include <fmt/format.h>

#include <cmath>

#include "formula/reference/evaluate.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/parse.hpp"
#include "rewrite/passes.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/cuda.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

const DataLayout from_samples{.in_type = ScalarType::I16};

std::string power_spectrum(Size n) {
  return fmt::format("Map({0}/2 + 1, x -> abs2(x)) * RDFT({0})", n);
}

Program scheduled(const Generated& code) {
  return to_loops(code.ruletree->expansion, code.specification.arrays(), code.target);
}

Size stages_for(const std::string& text, const std::string& ruletree,
                const DataLayout& layout = {}) {
  const Generated code = generate_another(parse_formula(text),
                                          {.isa = "avx2", .layout = layout, .ruletree = ruletree});
  return count_of(stages_of(scheduled(code).steps));
}

TEST_CASE("a slice, a shift, a window, a Map and a stored type take no pass of their own") {
  const std::string dft16 =
      "CooleyTukey(4,4){unroll}[CooleyTukey(2,2)[Base,Base],CooleyTukey(2,2)[Base,Base]]";
  const std::string dft256 = fmt::format("CooleyTukey(16,16)[{0},{0}]", dft16);
  CHECK(stages_for("DFT(256)", "v2:" + dft256,
                   {.in_type = ScalarType::I16, .out_type = ScalarType::F16}) == 2);
  CHECK(stages_for("DFT(256)", "v2:" + dft256, {.inputs = {128, 128}}) == 2);
  for (const char* text : {"Slice(256, 36, 100) * DFT(256)", "DFT(256) * Slice(300, 3, 256)",
                           "FFTShift(256) * DFT(256) * IFFTShift(256)", "Rotate(256, 4) * DFT(256)",
                           "DFT(256) * Window(hann, 256)", "Map(256, x -> log(abs2(x))) * DFT(256)",
                           "DFT(256) * Map(256, (a, b) -> a * conj(b))"}) {
    INFO(text);
    CHECK(stages_for(text, fmt::format("v2:Operands[{}]", dft256)) == 2);
  }
}

TEST_CASE("a Map is a pass where a codelet would have many copies of a sine") {
  const std::string ruletree = "v2:Operands[Base]";
  std::string sum = "sin(re(x))";
  for (int k = 2; k <= 17; ++k) {
    sum += fmt::format(" + sin({} * re(x))", k);
    INFO(sum);
    CHECK(stages_for(fmt::format("Map(2, x -> {}) * DFT(2)", sum), ruletree) == (k <= 8 ? 1 : 2));
  }
}

TEST_CASE("the power spectrum of 16-bit samples is vector code, and one launch on a GPU") {
  std::vector<Generated> on_cpu, on_gpu;
  for (const Size n : {400, 1024, 4096}) {
    for (const Precision precision : {Precision::F32, Precision::F64}) {
      on_gpu.push_back(for_gpu(power_spectrum(n), precision, {.layout = from_samples}));
      CHECK(launches_of(scheduled(on_gpu.back()).steps).size() == 1);
      on_cpu.push_back(generate_another(parse_formula(power_spectrum(n)),
                                        {.precision = precision, .layout = from_samples}));
      const OperationCount& operations = on_cpu.back().operations;
      CHECK((on_cpu.back().target.lanes() == 1 ||
             10 * operations.in_vectors >= 9 * operations.total()));
    }
  }
  check_compiled(on_cpu);
  check_through_shim(on_gpu);
}

TEST_CASE("the real bins of a real DFT have the angle 0 or pi") {
  std::vector<Generated> all;
  for (const Size n : {8, 45, 74, 127, 400, 1024, 2038}) {
    const Formula phase =
        parse_formula(fmt::format("Map({}, x -> arg(x)) * RDFT({})", bins_of(n), n));
    std::vector<Real> x = input_for(phase);
    x[0] = -n;
    const std::vector<Real> y = evaluate_reals(phase, Domain::Real, x);
    CHECK(y.front() > 3);
    CHECK((n % 2 == 1 || y.back() > 3));
    all.push_back(generate_another(phase, {}));
  }
  check_machine_code(all);
}

TEST_CASE("a Map makes something of the zeros that it is given") {
  std::vector<Generated> all;
  for (const char* text :
       {"Map(4, x -> sqrt(x + 1/3)) * (0 * I(4))", "Map(64, x -> exp(x)) * Pad(64, 3)",
        "DCT2(64) * Map(64, x -> x + 1) * Pad(64, 5)"})
    all.push_back(generate_another(parse_formula(text), {.precision = Precision::F32}));
  check_machine_code(all);
}

Size operations_by_default(const std::string& text) {
  return generate_another(parse_formula(text), {.isa = "avx2"}).operations.total();
}

TEST_CASE("a zoom of 1000 samples to 64 bins takes at most 80,000 operations") {
  CHECK(operations_by_default("CZT(1000, 64, 0.1, 0.0001)") <= 80000);
}

TEST_CASE("the new transforms and long filters take O(n log n) operations") {
  const auto bound = [](Size n, double factor) {
    return static_cast<Size>(factor * static_cast<double>(n) * std::log2(n));
  };
  for (const Size n : {1000, 1019, 5003}) {
    for (const char* family : {"DCT5", "DCT8", "DST6", "DST8"}) {
      INFO(family << n);
      CHECK(operations_by_default(fmt::format("{}({})", family, n)) <= bound(n, 50));
    }
    CHECK(operations_by_default(fmt::format("CZT({0}, {0}, 0.1, 0.00001)", n)) <= bound(n, 40));
    CHECK(operations_by_default(fmt::format("CZT(8, {0}, 0.1, 0.00001)", n)) <= bound(n, 40));
  }
  std::string taps = "1";
  for (int i = 1; i < 500; ++i) taps += fmt::format(", {}", 1 + i % 7);
  CHECK(operations_by_default(fmt::format("FIR(10000, [{}])", taps)) <= bound(10000, 12));
}

TEST_CASE("a computed diagonal is computed once for a batch") {
  const auto operations = [](const char* text, Size batch) {
    return generate_another(parse_formula(text), {.isa = "scalar", .layout = {.batch = batch}})
        .operations.total();
  };
  const char* filter = "Diag(DFT(64) * complex b[64])";
  CHECK(operations(filter, 1) > 64 * 6 + 64 * 10);
  CHECK(operations(filter, 11) - operations(filter, 1) <= 10 * 64 * 6);
}

TEST_CASE("the header has the types and the inputs, and not the entries of a file") {
  const CProject folder({});
  std::string entries;
  for (int i = 0; i < 900; ++i)
    entries += fmt::format("0.{}{}", 1000 + i, i % 30 == 29 ? '\n' : ' ');
  folder.write("big one.txt", entries);
  const std::string header = folder.output_of(
      "volute gen 'Mat(@\"big one.txt\") * Map(30, (a, b) -> a * b)' --inputs 30,30 --in-type i16 "
      "--out-type f16 --name f --depfile f.d >/dev/null && cc -Wall -Wextra -Werror -c f.c && cat "
      "f.h");
  CHECK(contains(header, "int f(const int16_t *in0, const int16_t *in1, uint16_t *out);"));
  CHECK(contains(header, "#define F_IN1_LEN 30"));
  CHECK(header.size() < 4000);
  CHECK(contains(folder.read("f.d"), "big\\ one.txt"));
  for (const char* options :
       {"--inputs 30,31", "--in-type i64", "--in-type i16 --in-place", "--inputs 30,30 --in-place"})
    CHECK(folder.shell(std::string("volute gen 'I(60)' ") + options).status == 2);
}

TEST_CASE("generated code with the functions of a Map needs no library") {
  const CProject folder({});
  for (const char* level : {"-O0", "-O2"}) {
    CHECK(folder
              .output_of(fmt::format(
                  "volute gen 'Map(50, x -> sqrt(abs(x)) + arg(x) + exp(re(x)) + log10(abs2(x))) * "
                  "DFT(50)' --isa portable --in-type f16 --out-type i16 "
                  "--name f >/dev/null && echo 'int main(void) {{ return 0; }}' >main.c && cc {} "
                  "-Wall -Wextra main.c f.c",
                  level))
              .empty());
  }
}

}  // namespace
}  // namespace volute::test
