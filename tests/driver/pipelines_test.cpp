// Windows, filters, pruning and constant matrices.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formula/reference/compare.hpp"
#include "formula/spl/analysis/algebra.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "rewrite/passes.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/cuda.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

const Options by_operations{.isa = "scalar", .objective = Objective::Operations};

Generated code_for(const std::string& text, const Options& options = {.isa = "avx2"}) {
  return generate_another(parse_formula(text), options);
}

Size operations_of(const std::string& text) {
  return code_for(text, by_operations).operations.total();
}

Program loops_of(const Generated& generated) {
  return to_loops(generated.ruletree->expansion, generated.specification.arrays(),
                  generated.target);
}

std::string convolution(Size n) {
  return fmt::format("IRDFT({0}) * Diag(complex h[{0}/2 + 1]) * RDFT({0})", n);
}

/// A matrix with an entry wherever `present` says so. None is 1, and no two have one magnitude.
std::string listed_matrix(Size rows, Size cols, const std::function<bool(Size, Size)>& present) {
  Random random(rows);
  std::vector<std::string> lines;
  for (Size i = 0; i < rows; ++i) {
    std::vector<Size> row(cols);
    for (Size j = 0; j < cols; ++j) row[j] = present(i, j) ? random.between(2, 99999999) : 0;
    lines.push_back(fmt::format("[{}]", fmt::join(row, ", ")));
  }
  return fmt::format("Mat([{}])", fmt::join(lines, ", "));
}

std::string dense_matrix(Size rows, Size cols) {
  return listed_matrix(rows, cols, [](Size, Size) { return true; });
}

TEST_CASE("a filter with the caller's own window and response is their circular convolution") {
  const Formula formula =
      parse_formula("1/48 * IRDFT(48) * Diag(complex h[25]) * RDFT(48) * Diag(real w[48])");
  const CProject folder({generate(formula, {.name = "f", .many = true})});
  folder.write("main.c", R"(#include <math.h>
#include "all.c"
int main(void) {
  double x[2][48], y[2][48], w[48], h[50];
  for (int i = 0; i < 48; ++i) x[0][i] = sin(i * i), x[1][i] = i, w[i] = 1.0 / (i + 1);
  /* The spectrum of 3 times a delay by 5. */
  for (int k = 0; k < 25; ++k) h[2*k] = 3 * cos(M_PI * 5 * k / 24), h[2*k + 1] = -3 * sin(M_PI * 5 * k / 24);
  if (f_many(x[0], y[0], h, w, 2, 1, 48, 1, 48)) return 1;
  for (int i = 0; i < 96; ++i)
    if (!(fabs(y[i / 48][(i + 5) % 48] - 3 * w[i % 48] * x[i / 48][i % 48]) < 1e-13)) return 2;
  return 0;
})");
  CHECK(folder.shell("cc -O1 -Wall -Wextra -Werror main.c -lm && ./a.out").status == 0);
}

TEST_CASE("diagonals are parameters in the order of the text, also under a transposition") {
  for (const char* mirror : {"Compose", "Transpose", "Adjoint"}) {
    const std::string inner =
        "Diag(real b[4]) * i * DFT(4) * Diag(complex a[2, 2]) * Diag(real b[4])^2 * Diag(real "
        "c[4])";
    const Formula formula = parse_formula(fmt::format("{}({})", mirror, inner));
    const Generated generated = generate(formula, {.name = "f"});
    CHECK(contains(generated.sources.header,
                   "f_work(const double *in, double *out, const double *b, const double *a, const "
                   "double *c, void *work);"));
    CHECK(generate(parse_formula(to_string(formula)), {.name = "f"}).sources.header ==
          generated.sources.header);
    check_compiled({generated});
  }
  CHECK(!find_difference(
      parse_formula("Transpose(Diag(complex a[4]) * L(4, 2) * T(4, 2) * Diag(complex b[4]))"),
      parse_formula("Diag(complex b[4]) * T(4, 2) * L(4, 2) * Diag(complex a[4])")));
  CHECK(find_difference(parse_formula("Diag(real a[4])"), parse_formula("Diag(real b[4])")));
}

TEST_CASE("a bad declaration of a diagonal is refused with status 2") {
  const CProject folder({});
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"gen 'Diag(real w[4]) (+) Diag(real w[8])'", "as real w[4] and as real w[8]"},
           {"gen 'Diag(real w[4]) * Diag(complex w[4])'", "as real w[4] and as complex w[4]"},
           {"gen 'Diag(real int[4])'", "cannot be called 'int'"},
           {"gen 'Diag(real out[4])'", "cannot be called 'out'"},
           {"gen 'Diag(real VOLUTE_INLINE[4])' --inline", "cannot be called"},
           {"gen 'Diag(real work[4])'", "cannot be called 'work'"},
           {"gen 'Diag(real stream[4])' --target cuda", "cannot be called 'stream'"},
           {"gen 'Diag(real f[4])' --name f", "cannot be called 'f'"},
           {"gen 'Diag(float w[4])'", "write real or complex"},
           {"gen 'Diag(w[4])'", "Diag(real w[n])"},
           {"gen 'Diag(real w)'", "Diag(real w[n])"},
           {"gen 'Diag(real w[])'", "at least 1"},
           {"gen 'DFT(real w[4])'", "cannot stand here"},
           {"gen 'RowSums(Diag(real w[4]))'", "at run time"},
           {"gen 'Tag(F(2) * Diag(real w[2]), unroll)'", "at run time"},
           {"show 'Diag(real w[4])' --as matrix", "at run time"},
           {"apply 'Diag(real w[1])' <<E\n1\nE", "at run time"},
       }) {
    const ProcessResult result = folder.shell("volute " + line);
    INFO(line << '\n' << result.output);
    CHECK(result.status == 2);
    CHECK(contains(result.output, message));
  }
}

TEST_CASE("a window takes no stage of its own") {
  for (const Size n : {400, 1024}) {
    const Generated bare = code_for(fmt::format("RDFT({})", n));
    const std::string structure = bare.ruletrees.substr(3);
    const Generated windowed =
        code_for(fmt::format("RDFT({0}) * Diag(real w[{0}])", n),
                 {.isa = "avx2", .ruletree = "v2:Operands[" + structure + ']'});
    const Program without = loops_of(bare), with = loops_of(windowed);
    CHECK(stages_of(with.steps).size() == stages_of(without.steps).size());
  }
}

TEST_CASE("the stages on both sides of a filter's product are one loop with it") {
  for (const std::string& text :
       {convolution(256), convolution(1000), convolution(4096),
        std::string("IDFT(1024) * Diag(complex h[1024]) * DFT(1024)"),
        std::string("IRDFT([32, 64]) * Diag(complex h[32, 33]) * RDFT([32, 64])")}) {
    const Program program = loops_of(code_for(text));
    Size products = 0;
    for (const Stage* stage : stages_of(program.steps)) {
      const auto has_product = [](const Operation& operation) {
        return std::holds_alternative<PointwiseProduct>(operation);
      };
      const auto computes = [](const Operation& operation) {
        return std::holds_alternative<Codelet>(operation);
      };
      const std::vector<Operation>& body =
          std::max_element(
              stage->nests.begin(), stage->nests.end(),
              [](const LoopNest& a, const LoopNest& b) { return a.trips() < b.trips(); })
              ->body;
      const auto product = std::find_if(body.begin(), body.end(), has_product);
      if (product == body.end()) continue;
      ++products;
      INFO(text);
      CHECK(std::any_of(body.begin(), product, computes));
      CHECK(std::any_of(product, body.end(), computes));
    }
    CHECK(products == 1);
  }
}

TEST_CASE("pipelines work with threads, batches and tiles") {
  std::vector<Generated> all{
      code_for(convolution(1 << 16), {.threads = 2}),
      code_for("DFT(2^17) * Diag(real w[2^17])", {}),
      code_for("Diag(complex h[256, 256]) * DFT([256, 256])", {.threads = 2}),
      code_for("DFT(101) * Diag(complex h[101])",
               {.layout = {.batch = 16, .in = {16, 1}, .out = {16, 1}}}),
      code_for("Take(3072, 4096) * Rotate(4096, 7) * " + convolution(4096), {}),
      code_for("Circulant(2^16, [1, 2, 0, 3])^4", {.threads = 2}),
      code_for("Circulant(1000, [1/4, 1/2, 1/4])^2000", {})};
  check_compiled(all);
}

TEST_CASE("a convolution is one launch on a GPU, and right there") {
  std::vector<Generated> all;
  for (const Size n : {60, 256, 1000, 4096}) {
    for (const Precision precision : {Precision::F32, Precision::F64}) {
      all.push_back(for_gpu(convolution(n), precision));
      CHECK(all.back().launches == 1);
    }
  }
  all.push_back(for_gpu("DFT(97) * Diag(real w[97])", Precision::F32));
  all.push_back(for_gpu("Take(64, 1024) * DFT(1024) * Diag(complex h[1024])", Precision::F32));
  check_through_shim(all);
}

TEST_CASE("a library with run-time diagonals passes its self-test, and has overloads for them") {
  const CProject folder({});
  folder.write("m.toml", R"toml(name = "my"
isa = "scalar"
[[transform]]
name = "filter"
formula = "IRDFT(n) * Diag(complex h[n/2 + 1]) * RDFT(n) * Diag(real w[n])"
n = [8, 12]
)toml");
  folder.write("main.cpp", R"(#include <vector>
#include "out/my.hpp"
int main() {
  std::vector<double> x(8, 1), y(8), w(8, 2);
  std::vector<std::complex<double>> h(5, 3), too_short(4);
  return my_filter_8_f64(x, y, too_short, w) != -1 || my_filter_8_f64(x, y, h, w) != 0 || y[0] != 48;
})");
  CHECK(folder.output_of("volute lib m.toml -o out >/dev/null 2>&1 && cc -Wall -Wextra -Werror "
                         "out/*.c -lm && ./a.out") == "2 of 2 functions passed\n");
  CHECK(
      folder.shell("rm out/*self_test.c && cc -c out/*.c && c++ -std=c++20 main.cpp *.o && ./a.out")
          .status == 0);
}

TEST_CASE("a DFT with a sixteenth of its inputs or outputs saves a quarter of the operations") {
  const Size whole = operations_of("DFT(1024)");
  CHECK(4 * operations_of("DFT(1024) * Pad(1024, 64)") <= 3 * whole);
  CHECK(4 * operations_of("Take(64, 1024) * DFT(1024)") <= 3 * whole);
}

TEST_CASE("pruning goes through every stage of loops") {
  // One input is copied to every output, and one output is a sum, through any ruletree.
  Options options = by_operations;
  options.ruletree =
      "v2:Operands[Hadamard(2,8)[Hadamard,Hadamard(2,4)[Hadamard,Hadamard(2,2)[Hadamard,Hadamard]]]"
      "]";
  CHECK(code_for("WHT(16) * Pad(16, 1)", options).operations.total() == 0);
  CHECK(code_for("Take(1, 16) * WHT(16)", options).operations.total() == 15);
}

TEST_CASE("a power of a short filter is one pass over memory") {
  for (const Size n : {4096, 1 << 20}) {
    const Generated generated = code_for(fmt::format("Circulant({}, [1/3, 1/3, 1/3])^10", n));
    const Program program = loops_of(generated);
    Size written = 0;
    for (const Stage* stage : stages_of(program.steps)) {
      for (const LoopNest& nest : stage->nests)
        written += nest.trips() * count_of(nest.lanes) * count_of(nest.scatter);
    }
    CHECK(written < n + 100);
    CHECK(generated.work_bytes < 1024);
  }
  CHECK(contains(code_for("Circulant(4096, [1/3, 1/3, 1/3])^200").ruletrees, "Diagonalise"));
}

TEST_CASE("a Kronecker product takes its cheaper order") {
  const auto cost = [](Size rows, Size cols) { return rows * (2 * cols - 1); };
  for (const auto& [a, b] : std::vector<std::pair<std::array<Size, 2>, std::array<Size, 2>>>{
           {{2, 16}, {16, 2}}, {{1, 3}, {10, 40}}, {{3, 1}, {40, 10}}}) {
    const Size cheaper = std::min(cost(a[0], a[1]) * b[1] + cost(b[0], b[1]) * a[0],
                                  cost(b[0], b[1]) * a[1] + cost(a[0], a[1]) * b[0]);
    CHECK(operations_of(dense_matrix(a[0], a[1]) + " (x) " + dense_matrix(b[0], b[1])) <= cheaper);
    CHECK(operations_of(dense_matrix(b[0], b[1]) + " (x) " + dense_matrix(a[0], a[1])) <= cheaper);
  }
}

TEST_CASE("a sparse matrix costs its entries, and a dense one next to an identity is blocked") {
  const Generated sparse = code_for(
      listed_matrix(200, 300,
                    [](Size i, Size j) { return i % 50 != 0 && (j == i || j == 200 + i % 7); }),
      {.isa = "scalar"});
  CHECK(sparse.operations.total() == 196 * 3);
  const Generated dense = code_for(dense_matrix(48, 40) + " (x) I(64)");
  CHECK(contains(dense.ruletrees, "RowBlocks"));
  CHECK(dense.operations.in_vectors == dense.operations.total());
  CHECK(10 * dense.operations.fma >= 9 * 48 * 40 * 64);
  check_compiled({sparse, code_for(dense_matrix(33, 70) + " (x) I(9)", {})});
}

TEST_CASE("a dense matrix takes memory in proportion to a table of its entries") {
  const CProject folder({});
  folder.write("m.txt", dense_matrix(1000, 1000));
  folder.write("peak.py",
               "import resource, subprocess, sys\n"
               "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
               "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)\n");
  const Size kibibytes = std::stoll(folder.output_of("python3 peak.py volute gen @m.txt --name m"));
#ifdef __SANITIZE_ADDRESS__
  constexpr Size bytes_for_each_entry = 1500;  // The sanitizer pads, and keeps what is freed.
#else
  constexpr Size bytes_for_each_entry = 300;
#endif
  CHECK(1024 * kibibytes <= bytes_for_each_entry * 1000 * 1000);
}

TEST_CASE("inverses, diagonals and permutations collapse") {
  for (const auto& [text, result] : std::vector<std::pair<std::string, std::string>>{
           {"IDFT(64) * DFT(64)", "64 * I(64)"},
           {"1/48 * IRDFT([6, 8]) * RDFT([6, 8])", "I(48)"},
           {"(DCT2(4) (x) I(3)) * (DCT3(4) (x) I(3))", "8 * I(12)"},
           {"IDFT(8) * L(8, 2) * L(8, 4) * DFT(8) * DHT(8)", "8 * DHT(8)"},
           {"DFT(2) * Diag([2, 3]) * Diag([1/2, 1/3]) * DFT(2)", "2 * I(2)"},
           {"Diag([2, 3]) * Diag([5, 7])", "Diag([10, 21])"},
           {"DHT(4) * 1/8 * Circulant(4, [4, 4])^2", "DHT(4) * Circulant(4, [2, 4, 2])"},
           {"DHT(2) * J(2) * J(2) * 1e-9 * F(2)", "DHT(2) * (1e-9 * F(2))"},
           {"Perm([1, 2, 0]) * J(3)", "Perm([1, 0, 2])"},
           {"Circulant(8, [1, 1])^2 * Circulant(8, [1, 1])", "Circulant(8, [1, 3, 3, 1])"}}) {
    const Formula formula = parse_formula(text);
    CHECK(to_string(collapsed(formula).value_or(formula)) == result);
  }
  CHECK(!collapsed(parse_formula("DFT(8) * DFT(8)")));
  CHECK(!collapsed(parse_formula("Diag([1e-25, 1]) * Diag([1e-25, 1])")));
  CHECK(!collapsed(parse_formula("IMDCT(8) * MDCT(8)")));
  CHECK(code_for("1/1024 * IDFT(1024) * DFT(1024)").operations.total() == 0);
  check_compiled({code_for("RC(IRDFT(12) * RDFT(12))", {}), code_for("RDFT(12) * IRDFT(12)", {})});
}

}  // namespace
}  // namespace volute::test
