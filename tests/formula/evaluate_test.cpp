#include "formula/reference/evaluate.hpp"

#include <numeric>

#include "formula/number/elementary.hpp"
#include "formula/reference/compare.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/number_list.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "runtime/peers/fftw.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

std::string difference(const std::string& a, const std::string& b) {
  return find_difference(parse_formula(a), parse_formula(b)).value_or("none");
}

TEST_CASE("each building block does what its definition says") {
  struct Case {
    std::string formula, input, output;
  };
  for (const auto& [formula, input, output] : std::vector<Case>{
           {"Take(2, 4) * DFT(4)", "1 2 3 4", "10 -2+2i"},
           {"IDFT(4)", "1 2 3 4", "10 -2-2i -2 -2+2i"},
           {"DFT(1)", "3+i", "3+i"},
           {"J(3)", "1 2 3", "3 2 1"},
           {"F(2)", "1 2", "3 -1"},
           {"L(6, 2)", "0 1 2 3 4 5", "0 2 4 1 3 5"},
           {"T(4, 2)", "1 1 1 1", "1 1 1 -i"},
           {"T(4, 2, 1)", "1 1 1 1", "1 1 1 i"},
           {"Perm([2, 0, 1])", "5 6 7", "7 5 6"},
           {"Pad(3, 2)", "1 2", "1 2 0"},
           {"Mat([[1, 2, 3], [0, i, 0]])", "1 1 2", "9 i"},
           {"Circulant(4, [1, 10])", "1 2 3 4", "41 12 23 34"},
           {"Rotate(4, 1)", "1 2 3 4", "4 1 2 3"},
           {"Powers(5, 2)", "0 1 2 3 4", "1 2 4 3 0"},
           {"Residues(2, 3, 3, 2)", "0 1 2 3 4 5", "0 2 4 3 5 1"},
           {"Phase(3, 4, [0, 0, 1])", "1 1 1", "1 i 1"},
           {"RowSums(Mat([[1, 2], [3, 4]]))", "1 2", "3 14"},
           {"RC(Diag([i]))", "1 2", "-2 1"},
           {"RC(Diag([i]))", "i 2", "-2 i"},
           {"Conj(1) * Pack(1)", "1 2", "1-2i"},
           {"Pack(1) (x) I(2)", "1 2 3 4", "1+3i 2+4i"},
           {"F(2) (x) Mat([[1, 10]])", "1 2 3 4", "64 -22"},
           {"F(2) (+) (2 * I(1))", "1 2 3", "3 -1 6"},
           {"F(2)^3", "1 2", "6 -2"},
           {"RealPart(1)", "1+2i", "1"},
           {"Fold(2, 4)", "1 2 3 4 5+i 6", "1 2 3 5-i 4"},
           {"T(4, 2, 1, 2)", "1 1 1 1", "1 1 1 -1"},
           {"RC(RDFT(2))", "1 i", "1+i 0 1-i 0"},
           {"WHT(4)", "1 2 4 8", "15 -5 -9 3"},
       }) {
    INFO(formula);
    CHECK(evaluate(parse_formula(formula), parse_numbers(input)) == parse_numbers(output));
  }
}

TEST_CASE("the evaluator's DFT is the sum in its definition") {
  for (const auto& [n, root] :
       std::vector<std::pair<Size, Size>>{{2, 1}, {7, 3}, {12, -1}, {16, 5}, {45, 1}}) {
    const Formula formula = dft(n, root);
    const std::vector<Real> x = input_for(formula);
    std::vector<Real> y;
    for (Size k = 0; k < n; ++k) {
      Complex sum;
      for (Size j = 0; j < n; ++j) {
        const Real turns = Real(root * j * k % n) / n;
        sum += Complex(x[2 * j], x[2 * j + 1]) * exp(Complex(0, 2 * pi * turns));
      }
      y.insert(y.end(), {sum.real(), sum.imag()});
    }
    CHECK(is_result_of(formula, x, y));
  }
}

TEST_CASE("the evaluator agrees with FFTW at large sizes") {
  for (const Formula& formula : {dft(4096), dft(46349), dft(1000, 1)}) {
    CHECK(is_result_of(formula, input_for(formula), fftw_evaluate(formula, 1, input_for(formula))));
  }
}

TEST_CASE("the adjoint moves a formula across the real inner product") {
  Random random(2);
  for (int i = 0; i < 300; ++i) {
    const Formula f = random.formula(), back = adjoint(f);
    INFO(to_string(f));
    const std::vector<Real> x = input_for(f), y = input_for(back);
    const std::vector<Real> fx = evaluate_reals(f, f.shape().input, x);
    const std::vector<Real> by = evaluate_reals(back, back.shape().input, y);
    REQUIRE(fx.size() == y.size());
    const Real gap = std::inner_product(fx.begin(), fx.end(), y.begin(), Real()) -
                     std::inner_product(by.begin(), by.end(), x.begin(), Real());
    CHECK(abs(gap) <= 1e-16 * error_bound(f).gain * norm(x) * norm(y));
  }
}

TEST_CASE("equality sees through spelling, and says where it fails") {
  CHECK(difference("DFT(32)", "(DFT(4) (x) I(8)) * T(32, 8) * (I(4) (x) DFT(8)) * L(32, 4)") ==
        "none");
  CHECK(difference("IDFT(12) * DFT(12)", "12 * I(12)") == "none");
  CHECK(difference("Transpose(Mat([[1, i], [2, 3]]))", "Mat([[1, 2], [i, 3]])") == "none");
  CHECK(difference("Take(1, 5) * Rotate(5, -1) * DFT(5) * Ones(5, 1)", "Diag([0])") == "none");
  CHECK(difference("Diag([1, 2, 3])", "Diag([1, 2, 4])") ==
        "they differ in row 2, column 2: 3 against 4");
  CHECK(difference("Diag([1])", "Diag([1 + 1e-13])") != "none");
  CHECK(difference("Diag([1e-30])", "Diag([2e-30])") != "none");
  CHECK(difference("Conj(2)", "I(2)") != "none");
  CHECK(contains(difference("I(2)", "I(3)"), "maps 3"));
}

TEST_CASE("noise is removed from results, and small values are not") {
  CHECK(evaluate_without_noise(dft(5), std::vector<Complex>(5, 1))[2] == Complex(0));
  CHECK(evaluate_without_noise(parse_formula("Diag([1, 2])"), {1, 0x1p-200})[1] ==
        Complex(0x1p-199));
}

}  // namespace
}  // namespace volute::test
