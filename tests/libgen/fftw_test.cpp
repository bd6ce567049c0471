// A program that is written for FFTW, linked with FFTW and with a generated library.

#include <fmt/format.h>

#include <iterator>
#include <sstream>

#include "formula/reference/evaluate.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

std::vector<Real> printed_numbers(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<double>(stream), {}};
}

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
    const std::vector<Real> expected = printed_numbers(
        folder.output_of(compile + "-lfftw3_threads -lfftw3f_threads -lfftw3 -lfftw3f && ./a.out"));
    REQUIRE(expected.size() > 10000);

    const std::string relink =
        "volute lib m.toml -o out --parts 1 >/dev/null 2>&1 && " + compile +
        "out/part0.c -fsanitize=address,undefined -fno-sanitize-recover=all ";
    CHECK(folder.shell(relink + "&& ./a.out >/dev/null 2>lines").status == 1);
    CHECK(folder.output_of(R"(awk -v RS= -v ORS='\n\n' '!seen[$0]++' lines >>m.toml)").empty());
    // With FFTW's header, and with the library's own.
    for (const char* include : {"", "-Iout "}) {
      const std::vector<Real> results =
          printed_numbers(folder.output_of(relink + include + "&& ./a.out"));
      REQUIRE(results.size() == expected.size());
      CHECK(distance(results, expected) <= tolerance * norm(expected));
    }
    CHECK(
        folder.output_of("clang++ -x c++ -Wall -Wextra -Werror -fsyntax-only out/part0.c").empty());
  }
}

}  // namespace
}  // namespace volute::test
