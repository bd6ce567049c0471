#include <map>
#include <numeric>

#include "formula/reference/compare.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

std::vector<Formula> samples() {
  std::vector<Formula> formulas;
  for (Size n = 1; n <= 64; ++n) {
    for (const Size root : {-1, 1, 5}) {
      if (std::gcd(n, root) == 1) formulas.push_back(dft(n, root));
    }
  }
  for (const Size n : {97, 360, 514, 1009}) formulas.push_back(dft(n));
  for (const Family family : all_families()) {
    for (Size n = 1; n <= 40; ++n) {
      if (has_size(family, n)) formulas.push_back(transform(family, n));
    }
  }
  for (const char* text :
       {"DFT([8, 12])", "IDFT([6, 8])", "RDFT([3, 4, 6])", "IRDFT([4, 5])", "DST3([2, 5, 3])",
        "DCT2([1, 3])", "DCT3([1, 1])", "DCT4([1, 2, 1, 1])", "DST1([1, 1])", "DST2([2, 1])",
        "DST3([1, 2])", "DST4([1, 1])", "WHT([1, 2])", "DFT(128)", "IDFT(256)"})
    formulas.push_back(parse_formula(text));
  Random random(3);
  for (int i = 0; i < 400; ++i) formulas.push_back(random.formula());
  for (int i = 0; i < 300; ++i) formulas.push_back(random.pipeline());
  for (const char* text :
       {"Ones(3, 100)", "Mat([[1, 2, i], [4, 5, 6]])", "Circulant(70, [1, 2, 3])",
        "Circulant(9, [i, 2])", "CZT(300, 7, 0.1, 0.003)", "CZT(5, 90, -1/3, 1/7)",
        "FIR(400, [1, 0, 2i, 3])", "DFT(2053)", "RDFT(64 * 67)",
        "Mat([[1, 2, 0], [0, 0, 0], [0, 3, 0], [0, 4, 5], [6, 0, 7], [0, 0, 8]])"}) {
    formulas.push_back(parse_formula(text));
  }
  std::vector<Scalar> taps;
  for (Size i = 0; i < 140; ++i) taps.emplace_back(i % 7 - 2);
  formulas.insert(formulas.end(), {fir(150, taps), circulant(150, taps)});
  return formulas;
}

TEST_CASE("every application of every rule gives the matrix that it was applied to") {
  std::map<const Rule*, int> uses;
  for (const Formula& formula : samples()) {
    bool any = false;
    for (const Rule* rule : all_rules()) {
      for (const RuleApplication& application : rule->applications(formula)) {
        INFO(rule->name << " on " << to_string(formula));
        CHECK(find_difference(formula, rule->apply(formula, application)).value_or("equal") ==
              "equal");
        ++uses[rule];
        any = true;
      }
    }
    INFO(to_string(formula));
    CHECK(any);
  }
  for (const Rule* rule : all_rules()) {
    INFO("no sample for " << rule->name);
    CHECK(uses[rule] > 0);
  }
}

TEST_CASE("the text of a ruletree replays it") {
  Random random(4);
  for (int i = 0; i < 200; ++i) {
    const Formula formula = random.one_in(3)   ? random.pipeline()
                            : random.one_in(2) ? random.formula()
                                               : dft(random.between(1, 200));
    const Ruletree tree = random.ruletree(formula);
    CHECK(to_string(parse_ruletree(to_string(tree), formula)->expansion) ==
          to_string(tree->expansion));
  }
}

TEST_CASE("ruletrees of format version 1 keep their meaning") {
  const auto expansion = [](const char* formula, const char* text) {
    return to_string(parse_ruletree(text, parse_formula(formula))->expansion);
  };
  CHECK(expansion("DFT(4)", "v1:CooleyTukey(2,2){unroll}[Base,Base]") ==
        "Tag((F(2) (x) I(2)) * T(4, 2) * (I(2) (x) F(2)) * L(4, 2), unroll)");
  CHECK(expansion("(DFT(2) (x) I(3)) * L(6, 2)",
                  " v1: Operands{pairs, registers} [ Operands [Base] ]\r\n") ==
        "Tag((F(2) (x) I(3)) * L(6, 2), pairs, registers)");
  CHECK(expansion("DFT(2)", "v1:Base{narrow,busy,lean,sparse,computed,tableless}") ==
        "Tag(F(2), vector_bytes=50%, threads_per_block=50%, computed=0)");
}

TEST_CASE("a ruletree that does not fit is refused at its node") {
  const auto error_for = [](const char* text) {
    return refusal([&] { parse_ruletree(text, dft(8)); });
  };
  CHECK(contains(error_for("v2:CooleyTukey(2,4)[Base,Rader]"),
                 "Rader does not apply to DFT(4)\n  v2:CooleyTukey(2,4)[Base,Rader]\n              "
                 "             ^"));
  CHECK(contains(error_for("v2:CooleyTukey(3,3)[Base,Base]"), "does not apply"));
  CHECK(contains(error_for("v2:CooleyTukey(2,4)[Base]"), "takes 2 children"));
  CHECK(contains(error_for("v2:Magic"), "unknown rule"));
  CHECK(contains(error_for("v2:SplitRadix{fast}"), "unknown schedule parameter"));
  CHECK(contains(error_for("v3:Base"), "version 3"));
  CHECK(contains(error_for("v2:CooleyTukey(2,"), "damaged"));
  CHECK(contains(error_for(""), "damaged"));
}

}  // namespace
}  // namespace volute::test
