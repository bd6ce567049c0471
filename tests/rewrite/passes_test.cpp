#include "rewrite/passes.hpp"

#include <fmt/format.h>

#include "formula/reference/compare.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "rewrite/identities/identities.hpp"
#include "rewrite/sigma/interpret.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

const Target wide{&find_isa("avx2"), Precision::F64};

void check_every_pass(const Ruletree& tree, const Target& target) {
  const Formula& formula = tree->formula;
  INFO("'" << to_string(formula) << "' --isa " << target.isa->name << " --precision "
           << name_of(target.precision) << " --threads " << target.threads << " --ruletree '"
           << to_string(tree) << "'");
  const std::vector<Real> x = input_for(formula);
  const Domain domain = formula.shape().input;
  REQUIRE(is_result_of(formula, x, evaluate_reals(simplify(tree->expansion), domain, x)));
  to_loops(tree->expansion, arrays_for(formula), target,
           [&](std::string_view pass, const Program& program) {
             INFO("after " << pass << ":\n" << to_string(program));
             REQUIRE(is_result_of(formula, x, interpret(program, x)));
           });
}

/// The loops of a typed formula in which every DFT is one codelet.
Program loops_of(const std::string& text) {
  const Formula formula = parse_formula(text);
  Program program = to_loops(formula, arrays_for(formula), wide);
  CHECK(is_result_of(formula, input_for(formula), interpret(program, input_for(formula))));
  return program;
}

bool is_affine(const Program& program) {
  for (const Stage* stage : stages_of(program.steps)) {
    for (const LoopNest& nest : stage->nests) {
      if (!nest.gather[0].value().is_affine() || !nest.scatter[0].value().is_affine()) return false;
    }
  }
  return true;
}

TEST_CASE("every pass keeps the matrix of a random formula") {
  Random random(6);
  for (int i = 0; i < 600; ++i) {
    const Ruletree tree = random.ruletree(random.one_in(3) ? random.pipeline() : random.formula());
    check_every_pass(tree, random.any_target());
  }
}

TEST_CASE("every pass keeps the results of a random chain") {
  Random random(14);
  for (int i = 0; i < 200; ++i) {
    const Ruletree tree = random.ruletree(random.chain());
    check_every_pass(tree, i % 5 == 0 ? Target{&cuda_isa(), Precision::F64} : random.any_target());
  }
}

TEST_CASE("every pass keeps the matrix of a random DFT algorithm") {
  Random random(7);
  for (int i = 0; i < 150; ++i) {
    const Size n = i % 15 == 0 ? random.among<Size>({1024, 2048, 1536}) : random.between(2, 200);
    const Formula formula =
        random.one_in(4) && n < 100 ? tensor(identity(random.between(2, 40)), dft(n)) : dft(n);
    const Ruletree tree = random.ruletree(formula);
    check_every_pass(tree, random.any_target());
  }
}

TEST_CASE("every pass keeps the matrix of a random algorithm for any transform") {
  Random random(12);
  for (int i = 0; i < 400; ++i) {
    const Ruletree tree = random.ruletree(random.named(130));
    check_every_pass(tree, random.any_target());
  }
}

TEST_CASE("every pass keeps the matrix on the way to a GPU") {
  Random random(13);
  for (int i = 0; i < 150; ++i) {
    const Formula formula = i % 25 == 0        ? random.named(12000)
                            : random.one_in(2) ? random.named(130)
                                               : random.pipeline();
    check_every_pass(random.ruletree(formula), {&cuda_isa(), Precision::F64});
  }
}

TEST_CASE("codelets on the same fibres are one stage") {
  CHECK(stages_of(loops_of("(IDFT(4) (x) I(16)) * T(64, 16) * (DFT(4) (x) I(16))").steps).size() ==
        1);
}

TEST_CASE("the steps around a real transform's butterflies cost no pass") {
  const std::string real =
      "RealCooleyTukey(8,32)[SplitRadix{unroll}[SplitRadix[Base,Base],Base],ComplexDft{unroll}["
      "CooleyTukey(2,16)[Base,CooleyTukey(4,4)[SplitRadix[Base,Base],SplitRadix[Base,Base]]]]]";
  for (const auto& [text, tree] : std::vector<std::pair<std::string, std::string>>{
           {"RDFT(256)", real},
           {"IRDFT(256)", "Adjoint[" + real + ']'},
           {"DHT(256)", "Hartley[" + real + ']'},
           {"DST3(256)", "Adjoint[SineAsCosine[Makhoul[" + real + "]]]"}}) {
    const Formula formula = parse_formula(text);
    const Program program = to_loops(parse_ruletree("v2:" + tree, formula)->expansion,
                                     arrays_for(formula, {3, {2}, {5}}), wide);
    INFO(text);
    CHECK(stages_of(program.steps).size() == 2);
  }
}

TEST_CASE("typed factorisations merge to one stage for each butterfly factor") {
  // Every pass has the same geometry; the input comes in bit-reversed order.
  std::string pease = "(I(4) (x) L(4, 2)) * (I(2) (x) L(8, 2)) * L(16, 2)";
  for (const int size : {2, 4, 8, 16}) {
    pease =
        fmt::format("L(16, 2) * (I(8) (x) F(2)) * L(16, 8) * (T({}, {}) (x) I({})) * L(16, 2) * {}",
                    size, size / 2, 16 / size, pease);
  }
  struct Case {
    std::string formula;
    Size size;
    std::size_t stages;
  };
  for (const auto& [text, size, stages] : std::vector<Case>{
           {"(DFT(32) (x) I(32)) * T(1024, 32) * (I(32) (x) DFT(32)) * L(1024, 32)", 1024, 2},
           {"L(128, 16) * (I(8) (x) DFT(16)) * T(128, 16) * (DFT(8) (x) I(16))", 128, 2},
           {"(DFT(4) (x) I(48)) * T(192, 48) * (I(4) (x) DFT(6) (x) I(8)) * (I(4) (x) T(48, 8)) * "
            "(I(24) (x) DFT(8)) * (I(4) (x) L(48, 6)) * L(192, 4)",
            192, 3},
           {pease, 16, 4},
       }) {
    INFO(text);
    const Formula formula = parse_formula(text);
    CHECK(find_difference(formula, dft(size)).value_or("equal") == "equal");
    const Program program = to_loops(formula, arrays_for(formula), wide);
    CHECK(is_result_of(formula, input_for(formula), interpret(program, input_for(formula))));
    CHECK(stages_of(program.steps).size() == stages);
    CHECK(is_affine(program));
  }
}

TEST_CASE("a decimation in time needs no scratch") {
  const std::string inner = "((DFT(8) (x) I(8)) * T(64, 8) * (I(8) (x) DFT(8)) * L(64, 8))";
  CHECK(loops_of("(DFT(8) (x) I(64)) * T(512, 64) * (I(8) (x) " + inner + ") * L(512, 8)")
            .work_length == 0);
}

TEST_CASE("a stage that leaves most values alone skips them") {
  const Program program = loops_of("(I(2) (x) DFT(32)) * (F(2) (+) I(62)) * (DFT(8) (x) I(8))");
  CHECK(stages_of(program.steps)[1]->nests.size() == 1);
}

TEST_CASE("depth-first order shrinks the buffers between stages to one block") {
  const std::string batch =
      "I(64) (x) ((DFT(8) (x) I(8)) * T(64, 8) * L(64, 8) * (DFT(8) (x) I(8)))";
  CHECK(loops_of(batch).work_length == 64 * 128);
  CHECK(loops_of("Tag(" + batch + ", depthfirst)").work_length <= 8 * 128);
}

TEST_CASE("a high power is a loop, and not a copy of the code for each factor") {
  CHECK(stages_of(loops_of("(sqrt(1/2) * F(2) (x) I(4))^1001").steps).size() <= 4);
}

}  // namespace
}  // namespace volute::test
