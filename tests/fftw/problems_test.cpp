// libvolute_fftw beside the real FFTW, in one process.

#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/fftw_problems.hpp"

namespace volute::test {
namespace {

void check_random_problems(int count, std::uint64_t seed) {
  Random random(seed);
  const SharedLibrary ours = volute_fftw();
  int planned = 0;
  for (int i = 0; i < count; ++i) {
    ours.call<void>("fftw_plan_with_nthreads", random.one_in(4) ? 3 : 1);
    const Size points = random.among<Size>({30, 300, 3000, 60'000});
    planned +=
        check_against_fftw(random_fftw_problem(random, points), ours, random).empty() ? 0 : 1;
  }
  ours.call<void>("fftw_cleanup_threads");
  CHECK(planned > count * 8 / 10);
  CHECK(planned < count * 98 / 100);
}

TEST_CASE("libvolute_fftw plans what FFTW plans, with the same results") {
  check_random_problems(600, 61);
}

TEST_CASE("bench outlives a layout on which FFTW's planner crashes") {
  CHECK(contains(
      CProject({}).output_of("volute bench 'DFT([8, 8])' --stride -8,1 --jit --search quick"),
      "DFT([8, 8])"));
}

TEST_CASE("libvolute_fftw agrees with FFTW on 5000 problems", "[.][sweep]") {
  check_random_problems(5000, 62);
}

}  // namespace
}  // namespace volute::test
