// The blocks of signal chains, their files, and the notation of the papers.
#include <fmt/format.h>

#include <cstring>

#include "formula/reference/compare.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/specification/norm.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/notation.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "runtime/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

using Texts = std::vector<std::pair<std::string, std::string>>;

std::string difference_of(const Formula& a, const Formula& b) {
  return find_difference(a, b).value_or("equal");
}

TEST_CASE("each block of a chain is the matrix that the manual defines") {
  for (const auto& [block, entries] :
       Texts{{"F(2) + I(2) - 2 * J(2)", "Mat([[2, -1], [-1, 0]])"},
             {"VStack(F(2), Take(1, 2))", "Mat([[1, 1], [1, -1], [1, 0]])"},
             {"HStack(F(2), Pad(2, 1))", "Mat([[1, 1, 1], [1, -1, 0]])"},
             {"Slice(4, 1, 2)", "Mat([[0, 1, 0, 0], [0, 0, 1, 0]])"},
             {"FFTShift(5)", "Perm([3, 4, 0, 1, 2])"},
             {"IFFTShift(5)", "Perm([2, 3, 4, 0, 1])"},
             {"FFTShift([2, 3])", "Perm([5, 3, 4, 2, 0, 1])"},
             {"Window(hann, 4)", "Diag([0, 1/2, 1, 1/2])"},
             {"Window(hamming, 4)", "Diag([0.08, 0.54, 1, 0.54])"},
             {"Window(blackman, 4)", "Diag([0, 0.34, 1, 0.34])"},
             {"Window(sine, 3)", "Diag([1/2, 1, 1/2])"},
             {"Window(kaiser, 2, 1)", "Diag([1/1.26606587775200833560, 1])"},
             {"FIR(4, [1, 2, 3])", "Mat([[3, 2, 1, 0], [0, 3, 2, 1]])"},
             {"CZT(3, 2, 1/4, 1/4)", "Mat([[1, -i, -1], [1, -1, 1]])"},
             {"CZT(50, 50, 0, 1/50)", "DFT(50)"},
             {"DCT5(2)", "Mat([[1, 2], [1, -1]])"},
             {"DCT6(2)", "Mat([[2, 1], [1, -1]])"},
             {"DCT7(2)", "Mat([[1, 1], [1, -2]])"},
             {"DCT8(2)", "2 * Mat([[cos(pi/10), cos(3*pi/10)], [cos(3*pi/10), cos(9*pi/10)]])"},
             {"DST5(2)", "2 * Mat([[sin(2*pi/5), sin(4*pi/5)], [sin(4*pi/5), sin(8*pi/5)]])"},
             {"DST6(2)", "2 * Mat([[sin(pi/5), sin(3*pi/5)], [sin(2*pi/5), sin(6*pi/5)]])"},
             {"DST7(2)", "2 * Mat([[sin(pi/5), sin(2*pi/5)], [sin(3*pi/5), sin(6*pi/5)]])"},
             {"DST8(2)", "Mat([[1, 1], [2, -1]])"}}) {
    INFO(block);
    CHECK(difference_of(parse_formula(block), parse_formula(entries)) == "equal");
  }
}

TEST_CASE("the odd types are orthonormal with the norm ortho") {
  for (const Family family : all_families()) {
    for (Size n = 1; has_odd_type(family) && n <= 9; ++n) {
      const Formula f = normalised(transform(family, n), Norm::Ortho);
      INFO(to_string(f));
      CHECK(difference_of(transpose(f) * f, identity(n)) == "equal");
    }
  }
}

TEST_CASE("a norm scales the one transform of a product") {
  const auto with_norm = [](const char* text) {
    return normalised(parse_formula(text), Norm::Ortho);
  };
  CHECK(difference_of(with_norm("FFTShift(16) * DFT(16) * Window(hann, 16)"),
                      parse_formula("1/4 * FFTShift(16) * DFT(16) * Window(hann, 16)")) == "equal");
  const Formula power = with_norm("Map(4, x -> abs2(x)) * DFT(4)");
  CHECK(is_result_of(power, {1, 0, 1, 0, 1, 0, 1, 0}, {4, 0, 0, 0}));
  CHECK(contains(refusal([&] { with_norm("IDFT(8) * J(8) * DFT(8)"); }), "exactly one"));
  CHECK(contains(refusal([&] { with_norm("J(8) * L(8, 2)"); }), "exactly one"));
}

TEST_CASE("a Map takes each argument from a part of its own, and is complex by its spelling") {
  CHECK(is_result_of(parse_formula("Map(2, (a, b, c) -> a - b * c)"), {1, 2, 3, 4, 5, 6},
                     {-14, -22}));
  for (const auto& [text, kinds] : Texts{{"Map(4, x -> abs2(x))", "real real"},
                                         {"Map(4, x -> abs2(x)) * DFT(4)", "complex real"},
                                         {"Map(4, x -> exp(i*x))", "real complex"},
                                         {"DFT(4) * Map(4, x -> x^2)", "complex complex"},
                                         {"Map(4, complex x -> re(x))", "complex real"}}) {
    const Shape shape = parse_formula(text).shape();
    INFO(text);
    CHECK(fmt::format("{} {}", name_of(shape.input), name_of(shape.output)) == kinds);
  }
}

TEST_CASE("formulas are read in the notation of the papers") {
  for (const auto& [typed, canonical] :
       Texts{{"DFT_8", "DFT(8)"},
             {"L^8_2", "L(8, 2)"},
             {"L_2^8", "L(8, 2)"},
             {"(DFT_2 ⊗ I_4) T^8_4 (I_2 ⊗ DFT_4) L^8_2",
              "(DFT(2) (x) I(4)) * T(8, 4) * (I(2) (x) DFT(4)) * L(8, 2)"},
             {R"((\mathrm{DFT}_{2} \otimes I_{16}) \, T^{32}_{16})",
              "(DFT(2) (x) I(16)) * T(32, 16)"}}) {
    INFO(typed);
    CHECK(to_string(parse_formula(typed)) == canonical);
  }
}

TEST_CASE("the LaTeX of any formula parses back to it") {
  Random random(51);
  for (int i = 0; i < 400; ++i) {
    const Formula formula = i % 4 == 0   ? random.chain()
                            : i % 4 == 1 ? random.pipeline()
                            : i % 4 == 2 ? random.formula()
                                         : untagged(random.ruletree(random.named(20))->expansion);
    const std::string latex = latex_text(formula);
    INFO(latex);
    const std::vector<Real> x = input_for(formula);
    CHECK(is_result_of(parse_formula(latex), x, evaluate_reals(formula, formula.shape().input, x)));
  }
}

TEST_CASE("a bad chain gets its place and its cause") {
  for (const auto& [text, message] :
       Texts{{"Map(4, x -> tanh(x))",
              "unknown function 'tanh'\n  Map(4, x -> tanh(x))\n              ^"},
             {"Map(4, x -> y)", "unknown name 'y'\n  Map(4, x -> y)\n              ^"},
             {"Map(4, x -> max(x))", "max"},
             {"Map(4, x -> min(x, 1)) * DFT(4)", "min takes real values, but gets complex ones"},
             {"Map(4, (a, a) -> a)", "two arguments are called 'a'"},
             {"Map(4, (a, b) -> a + b) * DCT2(4)", "takes 8 values, but DCT2(4) gives 4"},
             {"Transpose(Map(4, x -> x))", "has no transpose"},
             {"Adjoint(Map(4, x -> x))", "has no adjoint"},
             {"I(4) + I(5)", "cannot add: I(4) takes 4 values, but I(5) takes 5"},
             {"HStack(I(4), I(5))", "cannot stack: I(4) gives 4 values, but I(5) gives 5"},
             {"Slice(8, 6, 3)", "Slice"},
             {"FIR(2, [1, 2, 3])", "taps"},
             {"Window(hamm, 8)", "hamming"},
             {"Diag(DFT(4) * complex b[5])", "takes 4 complex values"},
             {"J(2) * Mat(@absent.npy)", "absent.npy"}}) {
    const std::string report = refusal([&text = text] { parse_formula(text); });
    INFO(report);
    CHECK(contains(report, message));
    CHECK(contains(report, "^"));
  }
}

template <class Value>
std::string npy_file(const std::string& type, const std::string& rest,
                     const std::vector<Value>& values) {
  const std::string header = fmt::format("{{'descr': '{}', {}, }}\n", type, rest);
  std::string data(values.size() * sizeof(Value), '\0');
  std::memcpy(data.data(), values.data(), data.size());
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

Formula with_file(const std::string& text, const std::string& contents) {
  const TemporaryFolder folder;
  write_files(folder.path(), {{"entries", contents}});
  FormulaFiles files{folder.path()};
  Formula formula = parse_formula(text, files);
  CHECK(files.read == std::set{folder.path() / "entries"});
  return formula;
}

TEST_CASE("entries come from a file as NumPy, a spreadsheet or an editor saves it") {
  const std::string rows = "'fortran_order': False, 'shape': (2, 3)";
  for (const std::string& contents :
       {npy_file<double>("<f8", rows, {1, 2, 3, 4, -5, 6}),
        npy_file<std::int16_t>("<i2", rows, {1, 2, 3, 4, -5, 6}),
        npy_file<std::uint8_t>(">i2", rows, {0, 1, 0, 2, 0, 3, 0, 4, 255, 251, 0, 6}),
        npy_file<float>("<f4", "'fortran_order': True, 'shape': (2, 3)", {1, 4, 2, -5, 3, 6}),
        std::string("1 2 3\n4 -5 6"),
        std::string("\xEF\xBB\xBF"
                    "1,2,3\r\n4,-5,6\r\n\r\n"),
        std::string("# by savetxt\n1.0e+00\t2\t3\n4\t-5\t6\n"),
        std::string("[[1, 2, 3], [4, -5, 6]]")}) {
    INFO(contents);
    CHECK(difference_of(with_file("Mat(@entries)", contents),
                        parse_formula("Mat([[1, 2, 3], [4, -5, 6]])")) == "equal");
  }
  for (const std::string& contents :
       {npy_file<double>("<c16", "'fortran_order': False, 'shape': (2,)", {1, 2, 3, 0}),
        std::string("(1+2j)\n(3+0j)\n")})
    CHECK(difference_of(with_file("Diag(@entries)", contents),
                        parse_formula("Diag([1 + 2i, 3])")) == "equal");
  CHECK(key_of(with_file("Diag(@entries)", "1 2")) != key_of(with_file("Diag(@entries)", "1 3")));
}

TEST_CASE("a file of the wrong shape or kind is refused with the cause") {
  const std::string line = "'fortran_order': False, 'shape': (3,)";
  for (const auto& [contents, message] :
       Texts{{npy_file<double>("<f8", line, {1, 2, 3}),
              "has the shape (3), but a matrix has two dimensions"},
             {npy_file<double>("<f8", line, {1, 2}), "it ends before its last entry"},
             {npy_file<double>("<f8", line, {1, 2, NAN}), "not a finite number"},
             {npy_file<double>("|O", line, {}), "not one of integers"},
             {npy_file<double>("<f8", "'shape': (100000, 100000)", {}), "entries"},
             {"PK\3\4", "numpy.savez"},
             {"1 2 3\n4 5\n", "row"},
             {"", "no entries"}}) {
    const std::string report =
        refusal([&contents = contents] { with_file("Mat(@entries)", contents); });
    INFO(report);
    CHECK(contains(report, message));
  }
  CHECK(contains(
      refusal([] {
        with_file("Diag(@entries)", npy_file<float>("<f4", "'shape': (2, 2)", {1, 2, 3, 4}));
      }),
      "one row or one column"));
}

}  // namespace
}  // namespace volute::test
