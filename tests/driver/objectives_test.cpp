// Code that is made for little memory: little RAM, or a small library.
#include <fmt/format.h>

#include "formula/text/parse.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/machines.hpp"

namespace volute::test {
namespace {

TEST_CASE("with the objective ram, a power of two runs in place on half a kilobyte of stack") {
  std::vector<Generated> all;
  for (const char* text : {"DFT(512)", "RDFT(512)", "IRDFT(2048)"}) {
    for (const Precision precision : {Precision::F32, Precision::Q15}) {
      const Generated& generated =
          all.emplace_back(generate_another(parse_formula(text), {.precision = precision,
                                                                  .isa = "scalar",
                                                                  .layout = {.in_place = true},
                                                                  .objective = Objective::Ram}));
      INFO(describe(generated));
      CHECK(generated.work_bytes == 0);
      CHECK(!generated.function().computes_tables());
    }
  }
  const Machine board = cortex("m4");
  check_on(board, {all[2], all[3]});
  check_compiled(all);

  // The frames of all functions of a file are more than any chain of calls takes.
  const CProject project(all);
  for (const Generated& each : all) {
    const std::string& name = each.sources.name;
    INFO(describe(each));
    CHECK(std::stoi(project.output_of(fmt::format(
              "{0} -fstack-usage -c {1}.c && awk -F'\\t' '{{s += $2}} END {{print s}}' {1}.su",
              board.compiler, name))) <= 512);
  }
}

TEST_CASE("with the objective size, the functions of a library share their code and tables") {
  const CProject folder({});
  folder.write("m.toml", R"toml(name = "my"
precision = "f32"
objective = "size"
[[transform]]
formula = "DFT(n)"
n = [48, 96, 192, 240, 384, 480, 960]
[[transform]]
formula = "IDFT(n)"
n = [48, 96, 192, 240, 384, 480, 960]
[[transform]]
formula = "RDFT(n)"
n = [96, 480]
precision = "q15"
)toml");
  const auto bytes = [&](const std::string& out) {
    return std::stoi(folder.output_of("cc -O2 -Wall -Wextra -Werror -c " + out +
                                      "/part0.c && size part0.o | awk 'NR == 2 {print $4}'"));
  };
  CHECK(folder.shell("volute lib m.toml -o out --parts 1").status == 0);
  // With the default objective, it takes over 400 kB.
  CHECK(bytes("out") < 130000);
  CHECK(folder.output_of("cc out/my_self_test.c part0.o -lm && ./a.out") ==
        "16 of 16 functions passed\n");
}

}  // namespace
}  // namespace volute::test
