// What has no form in fixed point is refused, with the reason.
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

TEST_CASE("a request that fixed point cannot serve gets status 2 and the reason") {
  const CProject folder({});
  for (const auto& [request, reason] :
       {std::pair("'Map(8, x -> log(x)) * DCT2(8)' --precision q15", "a Map is not linear"),
        {"'Diag(real w[8]) * DFT(8)' --precision q31", "the entries of a diagonal are not known"},
        {"'40000 * DFT(8)' --precision q15", "out of range, which ends below 2^15"},
        {"'Diag([1, 3e9])' --precision q31", "out of range, which ends below 2^31"},
        {"'1e-9 * DFT(8)' --precision q15", "below the last bit"},
        {"'DFT(8388608)' --precision q15", "more than 4194304 values"},
        {"'DFT(8)' --precision q15 --target cuda", "--target cuda has no q15"},
        {"'DFT([8, 8])' --precision q31 --target mpi", "--target mpi has no q31"},
        {"'DFT(8)' --precision q15 --isa sse2", "sse2 has no instructions for q15"},
        {"'DFT(8)' --precision f64 --isa helium", "helium has no instructions for f64"},
        {"'DFT(8)' --precision q15 --out-type f32", "--out-type cannot be f32"},
        {"'DFT(8)' --precision q15 --shift 40", "give one from 0 to 18"},
        {"'DFT(8)' --shift 2", "--shift has no meaning in f64"}}) {
    const ProcessResult result = folder.shell(std::string("volute gen -o out ") + request);
    INFO(request << '\n' << result.output);
    CHECK(result.status == 2);
    CHECK(contains(result.output, reason));
  }
  CHECK(folder.shell("test -e out").status == 1);
}

TEST_CASE("a library tells the shift of each size, and gives its own only to fixed point") {
  const CProject folder({});
  folder.write("m.toml", R"toml(name = "my"
isa = "scalar"
[[transform]]
formula = "RDFT(n)"
n = [8, 20]
precision = ["f32", "q15"]
)toml");
  folder.write("main.c", R"(#include <stdio.h>
#include "out/part0.c"
int main(void) { printf("%d %d %d", my_rdft_q15_shift(8), my_rdft_q15_shift(20), my_rdft_q15_shift(9)); }
)");
  const auto shifts = [&](const std::string& options) {
    return folder.output_of("volute lib m.toml -o out --parts 1 " + options +
                            " >/dev/null 2>&1 && cc main.c && ./a.out");
  };
  CHECK(shifts("") == "3 5 -1");
  CHECK(shifts("--shift 2") == "2 2 -1");
}

TEST_CASE("a timed search in fixed point gives no noisier code than the default") {
  const CProject folder({});
  const auto noise = [&](const std::string& options) {
    const std::string json =
        folder.output_of("volute gen 'DFT(96)' --precision q15 --json 2>/dev/null " + options);
    return std::stod(json.substr(json.find("\"noise\":") + 8));
  };
  CHECK(noise("--search random --evaluations 4") <= std::max(0.6, noise("")));
}

}  // namespace
}  // namespace volute::test
