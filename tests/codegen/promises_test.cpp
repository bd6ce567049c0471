// What docs/generated-code.md promises of every generated function.
#include <fmt/format.h>

#include <cstring>
#include <sstream>
#include <thread>

#include "formula/spl/constructors.hpp"
#include "formula/text/parse.hpp"
#include "runtime/verify/host_array.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

/// Between them: no scratch, scratch on the stack and on the heap, index tables, and computed
/// tables.
std::vector<Generated> varied_functions(const Target& target) {
  std::vector<Generated> all;
  for (const char* text : {"DFT(1)", "DFT(11)", "DFT(97)", "Pad(9, 2) * Take(2, 4) * DFT(4)",
                           "DFT(4099)", "DFT(65536)"}) {
    all.push_back(generate_another(parse_formula(text), options_for(target)));
  }
  return all;
}

TEST_CASE("generated code builds without flags or warnings, as C and as C++") {
  std::vector<Generated> all = varied_functions({&find_isa("native"), Precision::F32});
  for (const Target& target : host_targets())
    all.push_back(generate_another(dft(30), options_for(target)));
  for (const char* text : {"DFT(1)", "IRDFT(97)", "Take(1, 3) * DFT(3) * Pad(3, 1)"}) {
    all.push_back(generate_another(parse_formula(text), {.layout = {.split = true}, .many = true}));
  }
  const CProject project(all);
  for (const char* compiler : {"gcc", "g++ -x c++", "clang", "clang++ -x c++"}) {
    CHECK(project.output_of(fmt::format("{} -O2 -Wall -Wextra -c all.c", compiler)).empty());
  }
}

TEST_CASE("generated code shows only its own names, and keeps to 32 KiB of stack") {
  const std::vector<Generated> all = varied_functions({&find_isa("native"), Precision::F64});
  const CProject project(all);
  std::istringstream symbols(project.output_of(
      "gcc -O2 -fstack-usage -c all.c && nm -g --defined-only -P all.o | cut -d' ' -f1"));
  std::size_t count = 0;
  for (std::string name; symbols >> name; ++count) CHECK(name.starts_with("case"));
  CHECK(count == 3 * all.size());
  // An entry point, the function that it calls and a stage are on the stack at once.
  CHECK(std::stol(project.output_of(
            "cut -f2 all.su | sort -n | tail -3 | awk '{s += $1} END {print s}'")) <= 32 * 1024);
}

TEST_CASE("scalar code with constant tables is strict C99, and NAME_work calls no library") {
  const CProject project({generate_another(dft(97), {.isa = "scalar"}),
                          generate_another(dft(360), {.isa = "scalar"})});
  CHECK(project
            .output_of("gcc -std=c99 -pedantic-errors -Wall -Wextra -fno-stack-protector -c all.c "
                       "&& nm -u all.o")
            .empty());
  const CProject larger(
      {generate_another(dft(4099), {.precision = Precision::F32, .isa = "scalar"})});
  CHECK(larger.output_of("gcc -std=c99 -pedantic-errors -Wall -Wextra -c all.c").empty());
}

TEST_CASE("one size in both precisions links into one program") {
  const CProject project({generate(dft(64), {}), generate(dft(64), {.precision = Precision::F32})});
  project.write("main.c", R"(#include "dft_64_f32.h"
#include "dft_64_f64.h"
int main(void) {
  float a[DFT_64_F32_IN_LEN] = {2}, b[DFT_64_F32_OUT_LEN];
  double c[DFT_64_F64_IN_LEN] = {3}, d[DFT_64_F64_OUT_LEN];
  return dft_64_f32(a, b) || dft_64_f64(c, d) || b[126] != 2 || d[126] != 3;
})");
  CHECK(project.output_of("cc -O2 main.c dft_64_f32.c dft_64_f64.c -lm && ./a.out").empty());
}

TEST_CASE("pointers need only the alignment of a real") {
  const Generated generated = generate(dft(1024), {.precision = Precision::F32});
  const Callable function = Compiler::find().compile(std::span(&generated.sources, 1)).front();
  HostArray in(2049, Precision::F32);
  in.assign(random_reals(2049, 0));
  const HostArray out(2049, Precision::F32), aligned_in(2048, Precision::F32),
      aligned_out(2048, Precision::F32);
  const auto shifted = [](const HostArray& array) {
    return static_cast<char*>(array.data()) + sizeof(float);
  };
  std::memcpy(aligned_in.data(), shifted(in), 2048 * sizeof(float));
  REQUIRE(function({aligned_in.data(), aligned_out.data()}) == 0);
  REQUIRE(function({shifted(in), shifted(out)}) == 0);
  CHECK(std::memcmp(aligned_out.data(), shifted(out), 2048 * sizeof(float)) == 0);
}

TEST_CASE("eight threads may call at once, the first time too") {
  for (const Size n : {1024, 8209}) {
    const Generated generated = generate(dft(n), {});
    const Callable function = Compiler::find().compile(std::span(&generated.sources, 1)).front();
    std::vector<Judge> judges;
    for (std::uint64_t seed = 0; seed < 8; ++seed)
      judges.emplace_back(Specification{dft(n)}, Precision::F64, Reference::Fftw, seed);
    std::vector<int> passes(judges.size());
    std::vector<std::thread> threads;
    for (std::size_t i = 0; i < judges.size(); ++i) {
      threads.emplace_back([&, i] {
        for (int call = 0; call < 40; ++call) passes[i] += judges[i](function).passed() ? 1 : 0;
      });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(passes == std::vector<int>(judges.size(), 40));
  }
}

TEST_CASE("a call that gets no memory says so, and a later one succeeds") {
  const CProject project({generate(dft(20011), {.name = "large"})});
  project.write("main.c", R"(#include <math.h>
#include <stdlib.h>
static int allowed;
#define malloc(n) (allowed-- > 0 ? malloc(n) : NULL)
#include "all.c"
static double in[LARGE_IN_LEN] = {1}, out[LARGE_OUT_LEN];
int main(void) {
  /* The tables take two allocations, and the scratch a third. */
  for (int enough = 0; enough <= 2; ++enough) {
    allowed = enough;
    if (large(in, out) == 0) return 1;
  }
  allowed = 1;
  if (large(in, out) != 0 || fabs(out[100] - 1) > 1e-12) return 3;
  allowed = 0; /* the scratch is kept */
  return large(in, out);
})");
  CHECK(project.output_of("cc -O1 main.c -lm && ./a.out").empty());
}

TEST_CASE("tables that are filled at run time hold every kind of entry") {
  std::string entries, sources;
  for (Size i = 0; i < 30000; ++i) {
    entries += fmt::format("{}/9 + {}i,", i % 17, i % 3);
    sources += fmt::format("{},", i * 7 % 30000);
  }
  const std::string listed = fmt::format(
      "(F(2) (x) I(15000)) * Diag([{}]) * Perm([{}]) * T(30000, 100)", entries, sources);
  std::vector<Generated> all;
  for (const std::string& text :
       {listed, std::string("DFT(65537)"), std::string("RowSums(F(2) (x) J(40000))")}) {
    for (const Precision precision : {Precision::F64, Precision::F32}) {
      all.push_back(generate_another(parse_formula(text), {.precision = precision}));
      CHECK(contains(all.back().sources.source, "_fill0(void)"));
    }
  }
  check_compiled(all);
}

TEST_CASE("the command in the header makes the same bytes again") {
  const CProject project(
      {generate(parse_formula("(1/3 - i) * DFT(12) (x) J(5)"), {.name = "typed"}),
       generate(parse_formula("RDFT([3, 10])"), {.name = "laid_out",
                                                 .norm = Norm::Ortho,
                                                 .layout = {3, {2, 7}, {3, 1}, true},
                                                 .many = true}),
       generate(dft(16384), {.isa = "portable", .threads = 3, .name = "portable"})});
  CHECK(project
            .output_of(R"sh(for f in typed laid_out portable; do
    eval "$(sed -n 's/^ \*   volute/volute/p' $f.h) -o copy" >/dev/null
    cmp $f.c copy/$f.c && cmp $f.h copy/$f.h || exit 1; done)sh")
            .empty());
}

}  // namespace
}  // namespace volute::test
