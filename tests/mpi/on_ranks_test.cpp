// The results of code for MPI, on real ranks.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "driver/mpi_check.hpp"
#include "formula/text/parse.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

constexpr Spreading in_pencils{Decomposition::Pencil};

void check_on_ranks(const std::string& text, const std::vector<Size>& ranks, Options options = {}) {
  options.target = Backend::Mpi;
  const Formula formula = parse_formula(text);
  const Generated generated = generate(formula, options);
  for (const Verification& each : MpiChecker(formula, options).verify(generated, ranks)) {
    INFO(describe(generated) << "\non " << each.ranks << " ranks: " << each.fault
                             << each.verdict.error);
    CHECK(each.verdict.passed());
  }
}

TEST_CASE("slabs agree with FFTW-MPI on 1, 2, 3, 4 and 7 ranks") {
  for (const char* extents : {"64, 64, 64", "30, 20, 18", "100, 64"})
    check_on_ranks(fmt::format("DFT([{}])", extents), {1, 2, 3, 4, 7});
}

TEST_CASE("pencils agree with FFTW-MPI on 4, 6 and 9 ranks") {
  check_on_ranks("DFT([6, 20, 18])", {4, 6, 9}, {.spreading = in_pencils});
}

TEST_CASE("real, inverse and trigonometric transforms are distributed, with norms and threads") {
  check_on_ranks("RDFT([30, 20, 18])", {4},
                 {.precision = Precision::F32, .threads = 2, .norm = Norm::Forward});
  check_on_ranks("IRDFT([6, 20, 19])", {6}, {.norm = Norm::Backward, .spreading = in_pencils});
  check_on_ranks("IRDFT([5, 130])", {7}, {.spreading = {.transposed = true}});
  check_on_ranks("DCT2([3, 90, 70])", {2},
                 {.norm = Norm::Ortho, .spreading = {.transposed = true}});
  check_on_ranks("DST1([9, 8, 11])", {4},
                 {.spreading = {Decomposition::Pencil, false, true, true}});
}

TEST_CASE("convolutions and mixed transforms are distributed") {
  check_on_ranks("1/90 * IRDFT([30, 20, 18]) * Diag(complex h[30, 20, 10]) * RDFT([30, 20, 18])",
                 {3});
  check_on_ranks(
      "Diag(real w[6, 10, 12]) * IDFT([6, 10, 12]) * Adjoint(Diag(complex h[720])) * "
      "DFT([6, 10, 12]) * Diag(real w[6, 10, 12])",
      {6}, {.spreading = in_pencils});
  check_on_ranks("RDFT([9, 40, 12]) * Diag(real h[9, 40, 12]) * IRDFT([9, 40, 12])", {4},
                 {.spreading = {Decomposition::Pencil, true}});
  check_on_ranks("Adjoint(RDFT([7, 6, 10]))", {3}, {.spreading = {.transposed = true}});
  check_on_ranks("DCT2(12) (x) RDFT([10, 9])", {5});
  check_on_ranks("I(5) (x) DFT(200)", {2});
}

TEST_CASE("messages in chunks give the same bits as whole ones") {
  check_on_ranks("DFT([70, 66, 40])", {2, 6}, {.spreading = in_pencils});
}

TEST_CASE("the check of ranks finds wrong results and bad conduct") {
  const Formula formula = parse_formula("DFT([40, 30])");
  const Options options{.target = Backend::Mpi};
  const MpiChecker checker(formula, options);
  const Generated right = generate(formula, options);
  const auto with = [&](const std::string& statement) {
    Generated changed = right;
    std::string& source = changed.sources.source;
    source.insert(source.rfind("return volute_mpi_execute("), statement);
    return checker.verify(changed);
  };
  CHECK(!with("if (in != out) ((double *)in)[0] += 1;").fault.empty());
  CHECK(contains(with("out[-1] = 0;").fault, "outside"));
  const Verification scaled = with(
      "volute_mpi_execute((volute_mpi_plan *)plan, arrays); out[3] *= 1.001; if (out) return 0;");
  CHECK((scaled.fault.empty() && !scaled.verdict.passed()));
}

TEST_CASE("random transforms are right on random numbers of ranks", "[.sweep]") {
  const std::vector<std::string> families{"DFT",  "IDFT", "RDFT", "IRDFT", "DCT1", "DCT2",
                                          "DCT3", "DCT4", "DST1", "DST2",  "DST3", "DST4",
                                          "DCT7", "DHT",  "R2HC", "HC2R"};
  std::mt19937 random(23);
  const auto below = [&](Size n) { return static_cast<Size>(random() % n); };
  for (std::size_t i = 0; i < 4 * families.size(); ++i) {
    std::vector<Size> extents(below(3) == 0 ? 2 : 3);
    for (Size& n : extents) n = 2 + below(below(4) == 0 ? 120 : 24);
    const bool pencils = extents.size() == 3 && below(2) == 0;
    check_on_ranks(
        fmt::format("{}([{}])", families[i % families.size()], fmt::join(extents, ", ")),
        {1 + below(5), 6 + below(7)},
        {.precision = below(2) == 0 ? Precision::F32 : Precision::F64,
         .threads = 1 + below(2),
         .norm = static_cast<Norm>(below(4)),
         .spreading = {pencils ? Decomposition::Pencil : Decomposition::Slab, below(2) == 0}});
  }
}

}  // namespace
}  // namespace volute::test
