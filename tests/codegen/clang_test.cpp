// Clang's build has to be about as fast as GCC's. What made it slower shows in its assembly.
#include <fmt/format.h>

#include "formula/text/parse.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

TEST_CASE("Clang spills about as few vectors as GCC, and to an aligned stack") {
  for (const char* formula : {"DFT(960)", "RDFT(1024)"}) {
    INFO(formula);
    // With all data in registers there are many spills, and no loop for constants to leave.
    const CProject project(
        {generate(parse_formula(formula), {.precision = Precision::F32,
                                           .isa = "avx512",
                                           .name = "f",
                                           .schedule = {Parameter::Registers}})});
    CHECK(project
              .output_of("x86_64-linux-gnu-gcc -O2 -S f.c -o gcc.s && "
                         "clang --target=x86_64-linux-gnu -O2 -S f.c -o clang.s")
              .empty());
    const auto on_stack = [&](const char* file, const char* instruction) {
      return std::stol(project.output_of(
          fmt::format(R"(sed 's/#.*//' {} | grep '(%r[sb]p)' | grep '{}.*%[yz]mm' | wc -l)", file,
                      instruction)));
    };
    CHECK(4 * on_stack("clang.s", "v") <= 5 * on_stack("gcc.s", "v"));
    CHECK(on_stack("clang.s", "vmovup") == 0);
  }
}

TEST_CASE("Clang's prefetches are spread over the loop, and do not come in one burst") {
  const CProject project({generate(parse_formula("DFT(2^20)"), {.isa = "avx512", .name = "f"})});
  const long longest_run = std::stol(
      project.output_of("clang --target=x86_64-linux-gnu -O2 -S f.c -o - | "
                        "awk '/prefetch/ { if (++run > most) most = run; next } /%zmm/ { run = 0 } "
                        "END { print most + 0 }'"));
  CHECK(longest_run >= 1);
  CHECK(longest_run <= 4);
}

}  // namespace
}  // namespace volute::test
