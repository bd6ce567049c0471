#include <fmt/format.h>

#include <map>

#include "codegen/dag/linear_dag.hpp"
#include "formula/spl/analysis/unrolled.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

constexpr std::string_view counting_type = R"(#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
static long additions, multiplications;
struct Counted {
  constexpr Counted(double = 0) {}
  Counted operator-() const { return {}; }
};
Counted operator+(Counted, Counted) { return ++additions; }
Counted operator-(Counted, Counted) { return ++additions; }
Counted operator*(Counted, Counted) { return ++multiplications; }
#define double Counted
#include "all.c"
static Counted in[1 << 14], out[1 << 14], work[1 << 20];
#define COUNT(f) additions = multiplications = 0, f(in, out, work), printf("%ld %ld\n", additions, multiplications);
)";

Options fewest_operations() { return {.isa = "scalar", .objective = Objective::Operations}; }

LinearDag dag_for(const Formula& f) {
  const Domain domain = f.shape().input;
  return dag_of(f, domain, std::vector<bool>(f.cols() * parts_of(domain), true));
}

TEST_CASE("a DAG is its formula, and its transpose the adjoint") {
  Random random(8);
  for (int i = 0; i < 200; ++i) {
    const Formula formula = random.formula();
    const Formula expansion = random.ruletree(formula)->expansion;
    if (unrolled_size(expansion) > 3000 || expansion.shape().input != formula.shape().input)
      continue;
    INFO(to_string(expansion));
    const LinearDag dag = dag_for(expansion);
    CHECK(is_result_of(formula, input_for(formula), evaluate(dag, input_for(formula))));
    const Formula back = adjoint(formula);
    CHECK(is_result_of(back, input_for(back), evaluate(transposed(dag), input_for(back))));
  }
}

TEST_CASE("the simplifier shares factors, sums, and what only transposition shows") {
  const auto operations = [](const char* text) {
    return cost_of(dag_for(parse_formula(text))).total();
  };
  CHECK(operations("Mat([[3, -3, 0]])") == 2);
  CHECK(operations("Mat([[1, -1], [-1, 1]])") == 1);
  CHECK(operations("Mat([[1, 1]]) * Mat([[1, 2], [-1, -2]])") == 0);
  // 2x + 3x' + 2y + 3y', written so that like factors meet only at the end.
  CHECK(operations("Ones(1, 2) * (I(2) (x) Mat([[2, 3]]))") == 5);
}

TEST_CASE("DFTs reach the published operation counts") {
  // Those of FFTW's codelets, and from 64 points up the records of Johnson and Frigo.
  const std::map<Size, Size> published{{3, 16},   {4, 16},    {5, 44},     {6, 44},    {7, 96},
                                       {8, 56},   {9, 120},   {10, 108},   {11, 240},  {12, 112},
                                       {13, 244}, {15, 212},  {16, 168},   {20, 256},  {25, 536},
                                       {32, 456}, {64, 1152}, {128, 2792}, {256, 6552}};
  for (const auto& [n, operations] : published) {
    INFO(n);
    CHECK(generate(dft(n), fewest_operations()).operations.total() <= operations);
  }
}

TEST_CASE("real DFTs and DCTs reach the operation counts of split radix") {
  for (const Size bits : {3, 4, 5, 6}) {
    const Size n = Size{1} << bits;
    INFO(n);
    CHECK(generate(transform(Family::Rdft, n), fewest_operations()).operations.total() <=
          2 * n * bits - 4 * n + 6);
    CHECK(generate(transform(Family::Dct2, n), fewest_operations()).operations.total() <=
          2 * n * bits - n + 2);
  }
}

TEST_CASE("the reported operations are those that the code executes") {
  std::vector<Generated> all;
  for (const Size n : {5, 12, 13, 64}) all.push_back(generate_another(dft(n), fewest_operations()));
  for (const char* text :
       {"DFT(97)", "DFT(107)", "DFT(4096)", "Take(3, 40) * DFT(40)", "(1/3 * F(2) (x) I(3))^20"}) {
    all.push_back(generate_another(parse_formula(text), {.isa = "scalar"}));
  }
  std::string main = std::string(counting_type) + "int main() {\n", expected;
  for (const Generated& each : all) {
    main += fmt::format("COUNT({}_work)\n", each.sources.name);
    expected += fmt::format("{} {}\n", each.operations.add, each.operations.mul);
    CHECK(each.operations.fma == 0);
  }
  const CProject project(all);
  project.write("count.cpp", main + "}\n");
  CHECK(project.output_of("c++ -DVOLUTE_OPTIMISED=1 -o count count.cpp && ./count") == expected);
}

TEST_CASE("with fused multiply-adds a DFT codelet has no multiplication by itself") {
  for (const Size n : {3, 5, 7, 8, 12, 16, 25, 32}) {
    const std::string text = fmt::format("Tag(DFT({}), unroll) (x) I(8)", n);
    INFO(text);
    const OperationCount count = generate(parse_formula(text), {.isa = "avx2"}).operations;
    CHECK(count.mul == 0);
    CHECK(count.fma > 0);
  }
}

}  // namespace
}  // namespace volute::test
