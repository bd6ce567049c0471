// The explorer's views and steps, held against the matrices that they show.

#include <fmt/format.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "explorer/pictures.hpp"
#include "explorer/steps.hpp"
#include "explorer/views.hpp"
#include "formula/reference/compare.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/notation.hpp"
#include "formula/text/number_list.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "search/space/forest.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

std::string view_of(const std::string& formula, const std::string& view,
                    const Options& options = {.isa = "avx2"}) {
  return render(parse_formula(formula), view, Medium::Text, options);
}

TEST_CASE("what a view prints of a random formula parses back to an equal one") {
  Random random(41);
  for (int i = 0; i < 60; ++i) {
    const Formula formula = random.one_in(2) ? random.formula() : random.named(40);
    const Options options{.isa = "avx2", .ruletree = to_string(random.ruletree(formula))};
    INFO(to_string(formula) << ' ' << *options.ruletree);
    for (const std::string& view : view_names()) {
      const std::string text = render(formula, view, Medium::Text, options);
      if (view == "text" || view == "unicode" || view == "formula")
        CHECK(find_difference(parse_formula(text), formula) == std::nullopt);
      CHECK(!text.empty());
    }
    const Formula expansion = expanded(parse_ruletree(*options.ruletree, formula));
    CHECK(to_string(parse_formula(unicode_text(expansion))) ==
          to_string(parse_formula(to_string(expansion))));
    CHECK(find_difference(product(layers_of(expansion)), formula) == std::nullopt);
  }
}

TEST_CASE("every rewrite of every term of a random formula keeps its matrix") {
  Random random(42);
  std::set<std::string_view> used;
  for (int i = 0; i < 100; ++i) {
    const Formula formula =
        random.one_in(4) ? expanded(random.ruletree(dft(12))) : random.formula();
    for (const Subterm& term : terms_of(formula)) {
      for (const Rewrite& rewrite : rewrites_of(term.formula, {})) {
        INFO(to_string(formula) << ": " << rewrite.head << " on " << to_string(term.formula));
        CHECK(find_difference(with_term(formula, term.path, rewrite.result), formula) ==
              std::nullopt);
        used.insert(rewrite.name);
      }
    }
  }
  for (const char* name : {"SplitTensor", "DistributeTensor", "CommuteTensor", "SplitIdentity",
                           "SplitStrideRows", "SplitStrideColumns", "FactorStride"})
    CHECK(used.contains(name));
}

TEST_CASE("a matrix shows exact entries where they are known, and digits elsewhere") {
  CHECK(view_of("Mat([[1/sqrt(2), w(8, -3), -sqrt(3)/2, 1/3 + 2i], [2*cos(pi/16), w(5, 1)/2, pi, "
                "0.7071067811865476]])",
                "matrix") ==
        "      1/√2    ω₈³    -√3/2    1/3+2i\n"
        "2cos(π/16)  ω₅⁴/2  3.14159  0.707107\n"
        "with ωₙ = exp(-2πi/n)\n");
  CHECK(view_of("Conj(1)", "matrix").starts_with("1   0\n0  -1\n"));
  CHECK(contains(refusal([] { view_of("DFT(1025)", "matrix"); }), "2^20"));
  CHECK(
      view_of("1/2 * (DFT(2) (x) Mat([[1, sqrt(2)]])) * L(4, 2)^2", "latex") ==
      R"(\left(\frac{1}{2} \cdot \left(\operatorname{DFT}_{2} \otimes \begin{pmatrix} 1 & \sqrt{2} \end{pmatrix}\right)\right) \cdot {L^{4}_{2}}^{2})"
      "\n");
}

TEST_CASE("the loops view marks lanes and threads") {
  CHECK(contains(view_of("DFT(64)", "loops"), " lanes)"));
  CHECK(contains(view_of("DFT(2^16)", "loops", {.isa = "avx2", .threads = 2}), "(2 threads"));
  CHECK(contains(view_of("DFT(256)", "loops", {.target = Backend::Cuda}), "(threads)"));
}

TEST_CASE("the Cooley-Tukey trees of a power of two are counted by the Catalan numbers") {
  Forest forest({}, {"CooleyTukey"});
  const auto count = [&](const Formula& f) {
    return forest.count<boost::multiprecision::cpp_int>(f).str();
  };
  CHECK(count(dft(32)) == "14");
  CHECK(count(dft(1 << 27)) == "18367353072152");
  CHECK(count(dft(3)) == "0");
  // The 14 choices of one factor, for each of 20.
  CHECK(count(product(std::vector(20, dft(32)))) == "83668255425284801560576");

  Forest all({}, {});
  std::set<std::string> trees;
  all.for_each(dft(12), [&](const Ruletree& tree) { return trees.insert(to_string(tree)).second; });
  CHECK(trees.size() == all.count<std::size_t>(dft(12)));
}

TEST_CASE("pictures are well-formed, and Graphviz reads the graphs") {
  const CProject folder({});
  for (const std::string formula : {"'DFT(8)'", "'DCT2(6)'", "'IRDFT(4) (+) IRDFT(2)'", "'I(1)'"}) {
    for (const std::string view : {"matrix", "formula", "ruletree", "dag"}) {
      CHECK(folder.output_of(fmt::format("volute show {} --as {} -o a.svg", formula, view)) ==
            "wrote a.svg\n");
      CHECK(folder.output_of("xmllint --noout a.svg").empty());
    }
    for (const std::string view : {"ruletree", "dag"})
      CHECK(folder
                .output_of(fmt::format(
                    "volute show {} --as {} -o a.dot >/dev/null && dot -Tplain a.dot >/dev/null",
                    formula, view))
                .empty());
  }
  // A radix-2 FFT of 8 points has 24 complex additions, and a dot for each.
  CHECK(
      folder.output_of(
          "volute show 'DFT(8)' --as dag -o a.svg >/dev/null && grep -c \"fill='#222'/>\" a.svg") ==
      "24\n");
}

TEST_CASE("two large formulas differ at a row and a column") {
  CHECK(find_difference(parse_formula("I(2^20)"),
                        parse_formula("I(2^19) (+) Diag([3]) (+) I(2^19 - 1)")) ==
        "they differ in row 524288, column 524288: 1 against 3");
}

TEST_CASE("numbers are read as people save them, or refused with the cause") {
  const Formula four = dft(4);
  for (const char* text :
       {"\uFEFFSignal 1\r\nx1,x2\r\n\r\n1,2\r\n3,4\r\n", "\"value\"\n\"1\"\n\"2\"\n\"3\"\n\"4\"",
        "[1,2;3,4]", "{1, 2, 3, 4}", "index\r1\r2\r3\r4", "(1, 2, 3, 4)",
        "(1+0j)\n(2+0j)\n(3,)\n(4,)", "1, 2,\n3, 4\n", "[1,\n2, 3,\n4]", ",1,2,\n,,,\n,3,4,\n",
        "1\t\t2\n3\t\t4", "1\n2\n\n3\n4"})
    CHECK(parse_input(text, four) == std::vector<Complex>{1, 2, 3, 4});
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"1,5;2,5", "decimal comma"},
           {"1,000\n2,500", "thousands"},
           {"\"1,5\",\"2,5\"", "decimal comma"},
           {"1,5\n2\n3\n4", "decimal comma"},
           {"re,im\n1, 2\n3, 4", "columns of parts"},
           {"1,234.5\t2,345.5", "thousands"},
           {"1,5 2,5", "decimal comma"},
           {"O.5\n1\n2\n3", "taken for a header"},
           {"1,,2,3", "empty cell"},
           {"a,b,c\n1,2,\n3,4,", "empty cell"},
           {"x\n\"\"\n1\n2\n3", "empty cell"},
           {"x\nn/a\n1\n2\n3", "the row 'n/a'"},
           {"1,2\n#DIV/0!,9\n3,4", "spreadsheet's error"},
           {"1,,2,3,4", "empty cell"},
           {"1; ;2;3;4", "empty cell"},
           {"1,\"\",2,3,4", "empty cell"},
           {"a,b,c\n,1,2\n3,4,", "line 2"},
           {"a,b,c\r\n1,2,3\r\n4,,", "line 3"},
           {"1\t2\t\n\t3\t4", "empty cell"},
           {"1\t\t2\t3\t4", "empty cell"},
           {"1\n\"\"\n2\n3\n4", "empty cell"},
           {"1\n\n2\n3", "empty row"},
           {"1\n(2.25)\n3\n4", "write it as -2.25"},
           {"(1)\n2\n3\n4", "write it as -1"},
           {"1,\"( 2 )\",3,4", "negative"},
           {"1\n(2,250.50)\n3", "negative"},
           {"1, 0\n2, 0\n3, 0\n4, 0", "twice as many"},
           {"1 +2i 2 3 4", "1 +2i is two values"},
           {"nan\n1\n2\n3\n4", "expected a number"},
           {"1\n2\nx\n3\n4", "line 3"}}) {
    INFO(text);
    CHECK(contains(refusal([&, &text = text] { parse_input(text, four); }), cause));
  }
}

}  // namespace
}  // namespace volute::test
