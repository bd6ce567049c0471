// The definitions of the named transforms, and their norms.

#include "formula/spl/transforms.hpp"

#include <cmath>

#include "formula/number/elementary.hpp"
#include "formula/reference/accuracy.hpp"
#include "formula/reference/compare.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/specification/norm.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "runtime/peers/fftw.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

std::string difference(const Formula& a, const Formula& b) {
  return find_difference(a, b).value_or("none");
}

TEST_CASE("the evaluator's transforms are FFTW's") {
  Random random(13);
  for (int i = 0; i < 600; ++i) {
    const Formula formula = random.named(i % 2 == 0 ? 8 : 200);
    if (!fftw_offers(formula)) continue;
    INFO(to_string(formula));
    CHECK(is_result_of(formula, input_for(formula), fftw_evaluate(formula, 1, input_for(formula))));
  }
}

TEST_CASE("the MDCT is the sum in its definition, and the IMDCT its transpose") {
  for (const Size n : {2, 6, 16}) {
    const Formula mdct = transform(Family::Mdct, n);
    const std::vector<Real> x = input_for(mdct);
    std::vector<Real> y(n);
    for (Size k = 0; k < n; ++k) {
      for (Size j = 0; j < 2 * n; ++j) {
        y[k] += x[j] * cos(pi * ((2 * j + 1 + n) * (2 * k + 1)) / (4 * n)).real();
      }
    }
    CHECK(is_result_of(mdct, x, y));
    CHECK(difference(transform(Family::Imdct, n), transpose(mdct)) == "none");
  }
}

TEST_CASE("no transform is larger than its gain") {
  Random random(14);
  for (int i = 0; i < 200; ++i) {
    const Formula f = random.named(8), gram = power(adjoint(f) * f, 8);
    const std::vector<Real> x = evaluate_reals(gram, f.shape().input, input_for(f));
    INFO(to_string(f));
    CHECK(norm(evaluate_reals(f, f.shape().input, x)) <= 1.000001 * error_bound(f).gain * norm(x));
  }
}

TEST_CASE("the norm ortho makes every square transform orthonormal") {
  Random random(15);
  for (int i = 0; i < 200; ++i) {
    const Formula f = random.named(100);
    const Family family = as_transform(f).value().family;
    if (is_real_dft(family) || is_lapped(family)) continue;
    const Formula ortho = normalised(f, Norm::Ortho);
    INFO(to_string(ortho));
    CHECK(difference(adjoint(ortho) * ortho, identity(f.rows())) == "none");
  }
}

TEST_CASE("under any norm, a backward transform undoes its forward one") {
  for (const Norm norm : {Norm::Backward, Norm::Ortho, Norm::Forward}) {
    for (const auto& [backward, forward] :
         std::vector<std::pair<std::string, std::string>>{{"IDFT(2)", "DFT(2)"},
                                                          {"DFT(9, 1)", "DFT(9)"},
                                                          {"IDFT([3, 4])", "DFT([3, 4])"},
                                                          {"IRDFT([2, 6])", "RDFT([2, 6])"}}) {
      const Formula both =
          normalised(parse_formula(backward), norm) * normalised(parse_formula(forward), norm);
      INFO(to_string(both));
      CHECK(difference(both, identity(both.rows())) == "none");
    }
  }
}

TEST_CASE("a norm is right where the period is past the largest integer") {
  const Formula many = transform(Family::Dst1, std::vector<Size>(32, 1));
  CHECK(evaluate(normalised(many, Norm::Forward), {1})[0] == Complex(0x1p-32));
}

TEST_CASE("the other transforms scale as forward ones") {
  for (const auto& [text, period] :
       std::vector<std::pair<std::string, Size>>{{"DCT1(5)", 8},
                                                 {"DCT3([2, 3])", 24},
                                                 {"DST1(5)", 12},
                                                 {"DST1([1, 1, 2])", 96},
                                                 {"DHT(5)", 5},
                                                 {"WHT(8)", 8},
                                                 {"DFT(7, 2)", 7}}) {
    const Formula f = parse_formula(text);
    CHECK(difference(normalised(f, Norm::Backward), f) == "none");
    CHECK(difference(scaled(Scalar(period), normalised(f, Norm::Forward)), f) == "none");
  }
}

}  // namespace
}  // namespace volute::test
