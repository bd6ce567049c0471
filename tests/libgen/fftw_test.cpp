// A program that is written for FFTW, linked with FFTW and with a generated library.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/fftw_problems.hpp"

namespace volute::test {
namespace {

/// These serve some plans directly, or with one copy less.
constexpr std::string_view special_layouts = R"toml(name = "my"
isa = "scalar"
fftw_api = true
norm = "ortho"
precision = ["f32", "f64"]
[[transform]]
formula = "DCT3(5)"
[[transform]]
name = "in_place"
formula = "RDFT([3, 4])"
norm = "none"
in_place = true
[[transform]]
name = "pairs"
formula = "IDFT(6)"
norm = "none"
batch = 2
[[transform]]
name = "columns"
formula = "DFT(6)"
norm = "none"
batch = 3
stride = 3
dist = 1
in_place = true
[[transform]]
name = "strided"
formula = "IRDFT(5)"
norm = "none"
in_stride = 2
)toml";

TEST_CASE(
    "a program for FFTW gets the same results, once its manifest has the lines that it asks for") {
  for (const auto& [prefix, real, tolerance] :
       {std::tuple("fftw", "double", 1e-14), std::tuple("fftwf", "float", 1e-5)}) {
    const CProject folder({});
    folder.write("m.toml", std::string(special_layouts));
    const std::string compile = fmt::format(
        "cc -Wall -Wextra -Werror -pthread '-DX(name)={}_##name' -DREAL={} " VOLUTE_CHECKOUT
        "/tests/libgen/plans.c ",
        prefix, real);
    const std::string expected =
        folder.output_of(compile + "-lfftw3_threads -lfftw3f_threads -lfftw3 -lfftw3f && ./a.out");

    const std::string relink =
        "volute lib m.toml -o out --parts 1 >/dev/null 2>&1 && " + compile +
        "out/part0.c -fsanitize=address,undefined -fno-sanitize-recover=all ";
    CHECK(folder.shell(relink + "&& ./a.out >/dev/null 2>lines").status == 1);
    CHECK(folder.output_of("cat lines >>m.toml").empty());
    // With FFTW's header, and with the library's own.
    for (const char* include : {"", "-Iout "})
      check_same_numbers(folder.output_of(relink + include + "&& ./a.out"), expected, tolerance);
    CHECK(
        folder.output_of("clang++ -x c++ -Wall -Wextra -Werror -fsyntax-only out/part0.c").empty());
  }
}

TEST_CASE("a fixed library serves every planner and layout of a transform that it has") {
  const CProject folder({});
  std::string manifest =
      "name = 'my'\nisa = 'scalar'\nfftw_api = true\nprecision = ['f32', 'f64']\n";
  std::vector<FftwProblem> problems;
  std::set<std::string> formulas;
  Random random(64);
  while (problems.size() < 300) {
    const FftwProblem problem = random_fftw_problem(random, 12);
    if (std::ranges::any_of(problem.dims,
                            [](const IoDim& dim) { return dim.n < 2 || dim.n > 5; }) ||
        problem.dims.size() > 2)
      continue;
    problems.push_back(problem);
    // Halfcomplex is served by the real DFTs.
    const std::vector<std::string> kinds{"RDFT", "IRDFT", "DHT",  "DCT1", "DCT3", "DCT2",
                                         "DCT4", "DST1",  "DST3", "DST2", "DST4"};
    std::vector<std::string> axes, extents;
    for (const IoDim& dim : problem.dims) {
      axes.push_back(fmt::format("{}({})", kinds[problem.kinds[axes.size()]], dim.n));
      extents.push_back(std::to_string(dim.n));
    }
    if (axes.empty()) continue;
    if (problem.kind != FftwProblem::Kind::R2r) {
      formulas.insert(fmt::format(
          "{}([{}])", std::array{"DFT", "RDFT", "IRDFT"}.at(static_cast<std::size_t>(problem.kind)),
          fmt::join(extents, ", ")));
    } else if (std::ranges::min(problem.kinds) < 2) {
      formulas.insert(axes.begin(), axes.end());
    } else {
      formulas.insert(fmt::format("{}", fmt::join(axes, " (x) ")));
    }
  }
  for (const std::string& formula : formulas)
    manifest +=
        fmt::format("[[transform]]\nname = 'f{}'\nformula = '{}'\n", manifest.size(), formula);
  folder.write("m.toml", manifest);
  const std::string place = folder.output_of(
      "volute lib m.toml -o out --parts 1 --search quick >/dev/null 2>&1 && "
      "cc -shared -fPIC -Wl,-Bsymbolic out/part0.c -o my.so -lm && printf %s \"$PWD\"");
  const std::optional<SharedLibrary> fixed = SharedLibrary::open(place + "/my.so");
  for (const FftwProblem& problem : problems)
    check_against_fftw(problem, fixed.value(), random, Refusals::MayBeFewer);
}

TEST_CASE(
    "beside FFTW, a fixed library makes all plans, and its look-ups give the _work functions") {
  const CProject folder({});
  folder.write("m.toml",
               "name = 'my'\nfftw_api = true\n[[transform]]\nformula = 'DFT(n)'\nn = [4, 5000]\n");
  folder.write("p.c", R"(#include <fftw3.h>
#include <stdlib.h>
#include "out/my.h"
static fftw_complex x[5000] = {{1, 2}}, y[5000];
int main(void) {
  const fftw_iodim four = {4, 1, 1}, six = {6, 1, 1};
  fftw_execute(fftw_plan_guru_dft(1, &four, 0, NULL, x, y, FFTW_FORWARD, FFTW_ESTIMATE));
  for (int i = 0; i < 3; ++i)
    if (fftw_plan_guru_dft(1, &six, 0, NULL, x, y, FFTW_FORWARD, FFTW_ESTIMATE)) return 1;
  size_t bytes = 1;
  const my_dft_f64_work_fn work = my_dft_f64_work(5000, &bytes);
  if (y[3][1] != 2 || bytes != MY_DFT_5000_F64_WORK_BYTES || my_dft_f64_work(6, NULL)) return 2;
  work(x[0], y[0], malloc(bytes));
  return y[4999][1] < 1.999 || y[4999][1] > 2.001;
})");
  const std::string hints = folder.output_of(
      "volute lib m.toml -o out --parts 1 --isa scalar >/dev/null 2>&1 && cc p.c out/part0.c "
      "-lfftw3 -lm && ./a.out");
  CHECK(folder
            .output_of("gfortran -fsyntax-only -Iout " VOLUTE_CHECKOUT
                       "/tests/fftw/both_fortrans.f90")
            .empty());
  CHECK(contains(hints, "DFT(6)"));
  CHECK(hints.find("DFT(6)") == hints.rfind("DFT(6)"));
  CHECK(!contains(folder.output_of("sed -i /fftw_api/d m.toml && volute lib m.toml -o out --parts "
                                   "1 --isa scalar >/dev/null 2>&1 && ls out"),
                  "fftw3"));
}

}  // namespace
}  // namespace volute::test
