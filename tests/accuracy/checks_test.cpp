// The checks of generated code can fail, and do.
#include <fmt/format.h>

#include <algorithm>

#include "formula/reference/compare.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/text/parse.hpp"
#include "runtime/loader.hpp"
#include "runtime/toolchain/compiler.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

/// In most, the norms of the factors multiply to far more than the result's, or the outputs differ
/// widely in size, or the rounding of one constant adds up.
const std::vector<std::string> hard_formulas{"DFT(64)",
                                             "RDFT(16384)",
                                             "Mat([[1, 1], [0, 1]])^30",
                                             "(DCT3(8) * DCT2(8) / 16)^32",
                                             "Diag([1e16, 1, 1e-16])",
                                             "Diag([1e-9, 1]) * Diag([1e9, 1]) * F(2)",
                                             "1e-25 * DHT(64) * 1e-25 * I(64)",
                                             "Circulant(64, [1/3, 1/3, 1/3])^300",
                                             "Circulant(3, [1, 1e-10, 1e-20]) * Pad(3, 1)",
                                             "Phase(256, 1000, [0, 1, 1])^20"};

enum class Damage { Zeros, FlippedSign, OffByAThousandth };

/// The function, with damage to its results. Real `place` of them suffers, or all do.
Call damaged(const Callable& function, const Generated& generated, Damage damage, Size place) {
  const Size length = generated.specification.arrays().out.length;
  const auto spoil = [=](auto* out) {
    if (damage == Damage::Zeros) std::fill(out, out + length, 0);
    out[place] *= damage == Damage::FlippedSign ? -1.0F : 1.001F;
  };
  return [=, single = generated.target.precision == Precision::F32](const auto& pointers) {
    const int status = function(pointers);
    single ? spoil(static_cast<float*>(pointers[1])) : spoil(static_cast<double*>(pointers[1]));
    return status;
  };
}

TEST_CASE("the judge passes right code, and fails it after any damage") {
  Random random(23);
  std::vector<Generated> all;
  for (const std::string& text : hard_formulas) {
    for (const Precision precision : {Precision::F32, Precision::F64})
      all.push_back(generate_another(parse_formula(text), {.precision = precision}));
  }
  while (all.size() < 74)
    all.push_back(generate_another(random.one_in(2) ? random.named(100) : random.pipeline(),
                                   options_for(random.target())));
  std::vector<Sources> sources;
  sources.reserve(all.size());
  for (const Generated& generated : all) sources.push_back(generated.sources);
  const std::vector<Callable> functions = Compiler::find().compile(sources);

  for (std::size_t i = 0; i < all.size(); ++i) {
    INFO(describe(all[i]));
    const Specification& specification = all[i].specification;
    const Precision precision = all[i].target.precision;
    const Judge judge(specification, precision, reference_for(specification.formula, precision), i);
    REQUIRE(judge(functions[i]).passed());

    // An output that is always zero cannot be damaged by a factor.
    const Formula& f = specification.formula;
    std::vector<Size> places;
    const std::vector<Real> noise = random_reals(2 * f.cols(), 1);
    std::vector<Complex> x;
    for (Size k = 0; k < f.cols(); ++k)
      x.emplace_back(noise[2 * k], f.shape().input == Domain::Complex ? noise[2 * k + 1] : 0);
    const std::vector<Complex> y = evaluate_without_noise(f, x);
    for (Size k = 0; k < count_of(y); ++k) {
      if (y[k].real() != 0) places.push_back(k * parts_of(f.shape().output));
    }
    if (places.empty()) continue;
    for (const Damage damage : {Damage::Zeros, Damage::FlippedSign, Damage::OffByAThousandth}) {
      for (const Size place : {places.front(), random.among(places), places.back()}) {
        INFO("damage " << static_cast<int>(damage) << " at " << place);
        CHECK(!judge(damaged(functions[i], all[i], damage, place)).passed());
      }
    }
  }
}

/// Makes NAME_real of NAME, and a NAME that damages its results.
constexpr std::string_view damaging_compiler = R"sh(
for each in "$@"; do case $each in *.c) for file in "${each%/*}"/f.c; do
  [ -f "$file" ] && ! grep -q f_real "$file" || continue
  sed -i 's/^int f(/static int f_real(/' "$file"
  echo "int f(const float *in, float *out) { int i = f_real(in, out); $DAMAGE; return 0; }" >>"$file"
done;; esac; done
exec cc "$@"
)sh";

const std::vector<std::string> damages{"for (i = 0; i < F_OUT_LEN; ++i) out[i] = 0",
                                       "out[1] = -out[1]", "out[1] *= 1.001f"};

TEST_CASE("verify fails on damaged code") {
  const CProject folder({});
  folder.write("damage", std::string(damaging_compiler));
  for (const std::string& formula : {hard_formulas[2], hard_formulas[3], hard_formulas[4]}) {
    const auto verify = [&](const std::string& damage) {
      return folder.shell(fmt::format(
          "DAMAGE='{}' CC='sh damage' volute verify '{}' --precision f32 --isa scalar --name f",
          damage, formula));
    };
    INFO(formula);
    CHECK(verify("").status == 0);
    for (const std::string& damage : damages) {
      const ProcessResult result = verify(damage);
      INFO(damage << '\n' << result.output);
      CHECK(result.status == 1);
      CHECK(contains(result.output, "FAILED"));
    }
  }
}

TEST_CASE("a library's self-test fails on damaged code, and needs no long double") {
  const CProject folder({});
  std::string manifest = "name = 'my'\nisa = 'scalar'\n";
  for (std::size_t i = 0; i < hard_formulas.size(); ++i) {
    manifest += fmt::format(
        "[[transform]]\nname = 'f{0}'\nformula = '{1}'\nprecision = 'f32'\n"
        "[[transform]]\nname = 'g{0}'\nformula = '{1}'\nprecision = 'f64'\n",
        i, hard_formulas[i]);
  }
  folder.write("m.toml", manifest);
  REQUIRE(
      contains(folder.output_of("volute lib m.toml -o out --parts 1 2>&1 && cc -c out/part0.c && "
                                "cc out/my_self_test.c part0.o -lm && ./a.out"),
               "20 of 20 functions passed"));
  CHECK(!contains(folder.read("out/my_self_test.c"), "long double"));

  // The damage is done between the call and the check.
  for (const std::string damage :
       {"value = 0", "if (i == 2 % test->reals) value = -value",
        "if (i == 2 % test->reals || test->reals > 4096) value *= 1.001"}) {
    const ProcessResult result = folder.shell(fmt::format(
        "sed 's/const double value = \\(.*\\)$/double value = \\1 {};/' out/my_self_test.c "
        ">out/damaged.c && cc out/damaged.c part0.o -lm && ./a.out",
        damage));
    INFO(damage << '\n' << result.output);
    CHECK(result.status == 1);
    CHECK(contains(result.output, "\n0 of 20 functions passed"));
  }
}

TEST_CASE("equality holds for small entries beside large ones, and beyond a double's range") {
  const auto difference = [](const std::string& a, const std::string& b) {
    return find_difference(parse_formula(a), parse_formula(b)).value_or("none");
  };
  CHECK(difference("Diag([1e16, 1])", "Diag([1e16, 2])") ==
        "they differ in row 1, column 1: 1 against 2");
  CHECK(difference("Mat([[1e30, 1]])", "Mat([[1e30, 1.001]])") ==
        "they differ in row 0, column 1: 1 against 1.001");
  CHECK(difference("Mat([[1e30, 1e30], [1e30, 1]])", "Mat([[1e30, 1e30], [1e30, 2]])") ==
        "they differ in row 1, column 1: 1 against 2");
  CHECK(difference("Circulant(1024, [1, 1e-20])", "I(1024)") ==
        "they differ in row 1, column 0: 1e-20 against 0");
  CHECK(difference("DFT(256) * (I(200) (+) (1e-20 * I(56)))",
                   "DFT(256) * (I(200) (+) (2e-20 * I(56)))") != "none");
  CHECK(difference("(1e-200 * I(2))^30", "(1e-200 * J(2))^31") != "none");
  CHECK(difference("(1e-200 * J(2))^30", "(1e-200 * I(2))^30") == "none");
  CHECK(difference("(DCT3(8) * DCT2(8) / 16)^32", "1.001 * I(8)") != "none");
  CHECK(difference("1e3 * Take(1, 5) * Rotate(5, -1) * DFT(5) * Ones(5, 1)", "Diag([0])") ==
        "none");
  CHECK(difference("Diag([1e16, 0.7071067811865476])", "Diag([1e16, 1/sqrt(2)])") == "none");
  CHECK(contains(
      refusal([&] { difference("(1e-4000 * I(1))^65536 * (1e-4000 * I(1))^65536", "Diag([0])"); }),
      "too small to compare"));
  for (const char* other : {"1000 * J(2)", "0 * I(2)"}) {
    const auto compare = [&] {
      difference("F(2) * Diag([1e-30, 1]) * F(2) * F(2) * Diag([1e30, 1]) * F(2)", other);
    };
    CHECK(contains(refusal(compare), "too much cancels"));
  }
}

TEST_CASE("a peer's backward real DFT gets the spectrum of real data") {
  const Specification backward{parse_formula("IRDFT([3, 4])")};
  const auto is_hermitian = [&](Judge::Spectra spectra) {
    // The bins 0 and 2 of the rows 1 and 2 are mirror images.
    const std::vector<Real> x =
        Judge(backward, Precision::F64, Reference::Evaluator, 1, spectra).input();
    return x[6] == x[12] && x[7] == -x[13] && x[10] == x[16] && x[11] == -x[17] && x[8] != 0;
  };
  CHECK(is_hermitian(Judge::Spectra::Hermitian));
  CHECK(!is_hermitian(Judge::Spectra::Any));
}

TEST_CASE("a peer that computes another transform, or nothing, is far from the result") {
  const Generated forward = generate_another(parse_formula("DFT(24)"), {}),
                  backward = generate_another(parse_formula("IDFT(24)"), {});
  const Loader loader(Route::Compiler, forward.target);
  const Judge judge(forward.specification, Precision::F64, Reference::Evaluator, 1);
  CallBuffers buffers(forward.specification.arrays(), Precision::F64, Placement::Misaligned);
  CHECK(reinterpret_cast<std::uintptr_t>(buffers.pointers()[1]) % 64 == 16);
  const auto error_of = [&](const Generated& peer) {
    return judge.error_of([&] { REQUIRE(loader.load(peer.function())(buffers.pointers()) == 0); },
                          buffers);
  };
  CHECK(error_of(backward) > 0.5);
  CHECK(error_of(forward) < 1e-15);
  CHECK(!(judge.error_of([] {}, buffers) < 1));
}

}  // namespace
}  // namespace volute::test
