// Random formulas, with random ruletrees, as compiled code.
#include <fmt/format.h>

#include <sstream>

#include "formula/reference/evaluate.hpp"
#include "formula/spl/constructors.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

/// Every array is exactly as long as the header says, and starts one real past an aligned address.
/// The input is 1/1, -1/2, 1/3, …, and both entry points must give the same.
constexpr std::string_view exact_arrays_driver = R"(#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "all.c"
#define RUN(T, name, NAME) { \
  T *in = (T *)malloc((NAME##_IN_LEN + 1) * sizeof(T)) + 1; \
  T *out = (T *)malloc((NAME##_OUT_LEN + 1) * sizeof(T)) + 1; \
  T *again = (T *)malloc(NAME##_OUT_LEN * sizeof(T)); \
  T *work = (T *)malloc(NAME##_WORK_BYTES + sizeof(T)) + 1; \
  for (int i = 0; i < NAME##_IN_LEN; ++i) in[i] = (T)((i % 2 ? -1.0 : 1.0) / (i + 1)); \
  if (name(in, again) || name##_init()) return 1; \
  name##_work(in, out, work); \
  if (memcmp(out, again, NAME##_OUT_LEN * sizeof(T))) return 2; \
  for (int i = 0; i < NAME##_OUT_LEN; ++i) printf("%.17g\n", (double)out[i]); \
  free(in - 1), free(out - 1), free(again), free(work - 1); \
}
)";

Formula any_formula(Random& random) {
  return random.one_in(3) ? dft(random.between(2, 150)) : random.formula();
}

std::vector<Generated> random_cases(std::uint64_t seed, int count,
                                    const std::function<Formula(Random&)>& draw = any_formula) {
  Random random(seed);
  std::vector<Generated> all;
  int left_out = 0;
  while (count_of(all) < count) {
    const Formula formula = draw(random);
    Options options = options_for(random.target());
    if (!random.one_in(5)) options.ruletree = to_string(random.ruletree(formula));
    Generated generated = generate_another(formula, options);
    if (generated.sources.source.size() < 200000) {
      all.push_back(std::move(generated));
    } else {
      ++left_out;
    }
  }
  // Very long code would only make the test slow, but it has to stay rare.
  INFO(left_out << " formulas were left out for over 200 kB of source");
  CHECK(left_out <= count / 10);
  return all;
}

TEST_CASE("the code for a random formula computes it within the bound") {
  check_compiled(random_cases(9, 200));
}

TEST_CASE("the code for a random pipeline computes it within the bound") {
  check_compiled(random_cases(11, 120, &Random::pipeline));
}

TEST_CASE("the code for a random chain computes it within the bound") {
  check_compiled(random_cases(12, 120, &Random::chain));
}

TEST_CASE("the code for a random formula is clean under AddressSanitizer and UBSan") {
  std::vector<Generated> all = random_cases(10, 50);
  all.push_back(generate_another(dft(8209), {}));  // its tables are filled at run time
  std::string main = std::string(exact_arrays_driver) + "int main(void) {\n";
  for (const Generated& each : all) {
    const std::string& name = each.sources.name;
    main += fmt::format("RUN({}, {}, CASE{})\n",
                        each.target.precision == Precision::F64 ? "double" : "float", name,
                        name.substr(4));
  }
  const CProject project(all);
  project.write("main.c", main + "return 0;\n}\n");
  std::istringstream printed(
      project.output_of("cc -Og -Wall -Wextra -Werror -fsanitize=address,undefined "
                        "-fno-sanitize-recover=all main.c -lm && ./a.out"));

  for (const Generated& each : all) {
    const Formula& f = each.specification.formula;
    std::vector<Real> x(f.cols() * parts_of(f.shape().input));
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = Real(i % 2 == 1 ? -1 : 1) / (i + 1);
    const std::vector<Real> exact = evaluate_reals(f, f.shape().input, x);
    std::vector<double> y(exact.size());
    for (double& value : y) printed >> value;
    INFO(describe(each));
    REQUIRE(printed.good());
    CHECK(distance({y.begin(), y.end()}, exact) <=
          (each.target.precision == Precision::F64 ? 1e-14 : 1e-5) * error_bound(f).gain * norm(x));
  }
}

}  // namespace
}  // namespace volute::test
