#include "formula/text/parse.hpp"

#include <cmath>

#include "formula/reference/compare.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/text/number_list.hpp"
#include "formula/text/print.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

std::string error_for(const std::string& text) {
  return refusal([&] { parse_formula(text); });
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST_CASE("formulas are read as people type and paste them") {
  for (const auto& [typed, canonical] : Pairs{
           {"fft(8)", "DFT(8)"},
           {"IFFT(2^3)", "IDFT(8)"},
           {"DFT(3*256, -1);", "DFT(768)"},
           {"DFT(8, \u22123)", "DFT(8, -3)"},
           {"\uFEFF# a comment\r\nDFT(4)\u00A0\u2297\r\n  i(2) # more\r\n;\r\n", "DFT(4) (x) I(2)"},
           {"F(2) \u2295 J(2) \u00B7 L(4, 2)", "(F(2) (+) J(2)) * L(4, 2)"},
           {"Compose(Tensor(F(2), I(2)), DirectSum(I(1), J(3)))",
            "(F(2) (x) I(2)) * (I(1) (+) J(3))"},
           {"I(1) (+) F(2) (x) J(2)^3", "I(1) (+) (F(2) (x) J(2)^3)"},
           {"1/3 * F(2) (x) I(2)", "1/3 * (F(2) (x) I(2))"},
           {"(0.5 - 2i) * I(2)", "(0.5 - 2i) * I(2)"},
           {"-F(2)", "-1 * F(2)"},
           {"F(2) / 2", "F(2) * (1/2 * I(2))"},
           {"I(2^3^2)", "I(512)"},
           {"I(20 + -2^2)", "I(16)"},
           {"Transpose(Take(2, 4) * L(4, 2))", "L(4, 2) * Pad(4, 2)"},
           {"Adjoint(DFT(8) * Pack(8))", "Unpack(8) * IDFT(8)"},
           {"conj(4)", "Conj(4)"},
           {"DCT-II(8) * dct\u22122(8) * DctIV(8) * dst-i(8)",
            "DCT2(8) * DCT2(8) * DCT4(8) * DST1(8)"},
           {"irfft([4, 2^3]) * RFFT([4, 8])", "IRDFT([4, 8]) * RDFT([4, 8])"},
           {"IFFT([2])", "IDFT(2)"},
           {"Adjoint(DFT([2, 3])) * Transpose(DHT(6))", "IDFT([2, 3]) * Adjoint(DHT(6))"},
       }) {
    INFO(typed);
    CHECK(to_string(parse_formula(typed)) == canonical);
  }
}

TEST_CASE("scalars have their exact values") {
  const auto value = [](const std::string& text) {
    return parse_formula("Diag([" + text + "])").as<spl::Diagonal>()->entries[0].value();
  };
  CHECK(value("cos(pi/2)") == Complex(0));
  CHECK(value("sin(pi/6)") == Complex(0.5));
  CHECK(value("w(4, 3)") == Complex(0, -1));
  CHECK(value("exp(i*pi)") == Complex(-1));
  CHECK(value("1/2i") == Complex(0, -0.5));
  CHECK(value("2^-2 - 1 - 1") == Complex(-1.75));
  CHECK(value("sqrt(-4 + 0i)") == Complex(0, 2));
  CHECK(abs(value("cos(pi/8)") - sqrt(2 + sqrt(Real(2))) / 2) < 1e-22);
  CHECK(value("sqrt(2)^2 - 2") == Complex(0));
  CHECK(value("1 + w(5, 1) + w(5, 2) + w(5, 3) + w(5, 4)") == Complex(0));
  CHECK(value("exp(-1e9) + 0.5^1e10 + 0.5^(1e10 + 0.5)") == Complex(0));
  CHECK(value("1 + 2^-70 - 1") == Complex(0x1p-70));
  CHECK(parse_formula("I(0.07*100) (x) I(16000*0.032)").rows() == 7 * 512);
  CHECK(value("4^0.5 + 0^0 + 1/49*49") == Complex(4));
  for (const char* zero :
       {"i^i - exp(-pi/2)", "cos(1 + 2i)^2 + sin(1 + 2i)^2 - 1", "sqrt(3 - 4i) - 2 + i",
        "tan(2i) - i*(exp(4) - 1)/(exp(4) + 1)", "(-8 + 0i)^(1/3) - 2*w(6, 1)"}) {
    INFO(zero);
    CHECK(abs(value(zero)) < 1e-21);
  }
}

TEST_CASE("a side is complex by its spelling, not by its value") {
  CHECK(parse_formula("DFT(1)").shape().input == Domain::Complex);
  CHECK(parse_formula("Diag([1 + 0i])").shape().input == Domain::Complex);
  CHECK(parse_formula("F(2) * RC(DFT(1))").shape().input == Domain::Real);
  CHECK(parse_formula("Unpack(2) * F(2)").shape().input == Domain::Complex);
  CHECK(parse_formula("Unpack(2) * F(2)").shape().output == Domain::Real);
}

TEST_CASE("the text of any formula parses back to it") {
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    const Formula original = random.one_in(4) ? random.pipeline() : random.formula();
    for (const Formula& formula : {original, random.ruletree(original)->expansion}) {
      const std::string text = to_string(formula);
      INFO(text);
      const Formula again = parse_formula(text);
      CHECK(again.linearity() == formula.linearity());
      CHECK(find_difference(formula, again).value_or("equal") == "equal");
    }
  }
}

TEST_CASE("the text of any chain parses back to it") {
  Random random(2);
  for (int i = 0; i < 200; ++i) {
    const Formula original = random.chain();
    for (const Formula& formula : {original, random.ruletree(original)->expansion}) {
      const std::string text = to_string(formula);
      INFO(text);
      const std::vector<Real> x = input_for(formula);
      CHECK(
          is_result_of(parse_formula(text), x, evaluate_reals(formula, formula.shape().input, x)));
    }
  }
}

TEST_CASE("an error shows its place, its cause and a remedy") {
  CHECK(error_for("DFT(8) * L(6, 2)") ==
        "error: cannot multiply: DFT(8) takes 8 values, but L(6, 2) gives 6\n"
        "  DFT(8) * L(6, 2)\n"
        "         ^\n"
        "hint: factors apply from right to left, and their sizes must meet\n");
  CHECK(contains(error_for("I(2)\n\u2297 DFT(0)"), "  line 2: \u2297 DFT(0)\n                ^\n"));
}

TEST_CASE("what is not a formula is refused") {
  for (const auto& [text, cause] : Pairs{
           {"", "expected a matrix"},
           {"DFT(8", "expected ',' or ')'"},
           {"DFT(8) 8", "expected an operator"},
           {"DFT(0)", "at least 1"},
           {"DFT(2.5)", "expected an integer"},
           {"DFT(8, 2)", "not primitive"},
           {"DFT()", "too few"},
           {"DFT", "needs arguments"},
           {"DTF(8)", "did you mean DFT"},
           {"L(6, 4)", "does not divide"},
           {"DCT1(1)", "n must be at least 2"},
           {"DCT1([4, 1])", "n must be at least 2"},
           {"WHT(12)", "a power of two"},
           {"MDCT(7)", "must be even"},
           {"IMDCT([4, 4])", "give it one size"},
           {"DFT([])", "0 dimensions"},
           {"DFT([2^20, 2^20, 2^27, 2^27])", "past the limit"},
           {"DCT(8)", "give the type"},
           {"DCT9(8)", "unknown name"},
           {"Transpose(RDFT(8))", "no transpose"},
           {"T(6, 0)", "does not divide"},
           {"F(3)", "only the size 2"},
           {"Perm([0, 0])", "appears twice"},
           {"Mat([[1, 2], [3]])", "row 1 has 1"},
           {"Diag([])", "at least 1"},
           {"Diag([1/0])", "not a finite"},
           {"Diag([sqrt(-1)])", "not a real"},
           {"Take(4, 2)", "cannot take"},
           {"1 + 2 * I(2)", "expected a number"},
           {"3", "expected a matrix"},
           {"DFT(4) * Unpack(2)", "gives real"},
           {"Conj(2) (x) DFT(2)", "cannot tensor"},
           {"Pack(2) (+) I(2)", "direct sum"},
           {"Transpose(Conj(2))", "no transpose"},
           {"i * Unpack(2)", "gives real"},
           {"Take(1, 2)^2", "no powers"},
           {"I(2)^-1", "from 0 to 2^16"},
           {"\xFF\xFE", "expected a matrix"},
       }) {
    INFO(text << '\n' << error_for(text));
    CHECK(contains(error_for(text), cause));
  }
}

TEST_CASE("the limits are where the manual puts them") {
  CHECK(error_for("DFT(2^27)") == "accepted");
  CHECK(contains(error_for("DFT(2^27 + 1)"), "past the limit"));
  CHECK(contains(error_for("DFT(2^100)"), "past the limit"));
  CHECK(contains(error_for("I(2^14) (x) I(2^14)"), "past the limit"));
  CHECK(error_for("J(2)^65536") == "accepted");
  CHECK(contains(error_for("J(2)^65537"), "2^16"));
  CHECK(contains(error_for("(J(2)^512)^512"), "2^16"));
  CHECK(error_for(repeated("(", 199) + "F(2)" + repeated(")", 199)) == "accepted");
  for (const char* opener : {"(", "[", "-", "2^", "RC("})
    CHECK(contains(error_for(repeated(opener, 100000)), "nested deeper"));
  CHECK(parse_formula("F(2)" + repeated(" * J(2)", 50000)).operands().size() == 50001);
  CHECK(contains(error_for(std::string(17 << 20, ' ')), "16 MiB"));
}

TEST_CASE("lists of numbers are read in their usual forms") {
  CHECK(parse_numbers("\uFEFF[1, -2.5e1;\t3i\r\n1+2j (4 - i) -j 1 +2i] # end") ==
        std::vector<Complex>{1, -25, {0, 3}, {1, 2}, {4, -1}, {0, -1}, 1, {0, 2}});
  CHECK(contains(refusal([] { parse_numbers("1 2 x"); }), "expected a number"));
  CHECK(contains(refusal([] { parse_numbers("1.2.3"); }), "expected a number"));
}

}  // namespace
}  // namespace volute::test
