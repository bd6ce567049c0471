// What --target mpi makes of requests, in the generator, on the command line and in libraries.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "formula/text/parse.hpp"
#include "rewrite/ranks/distribution.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/mpi.hpp"

namespace volute::test {
namespace {

Distribution distributed(const std::string& text, const Spreading& spreading = {}) {
  return distribute(parse_formula(text), spreading, Precision::F64);
}

TEST_CASE("a transposed spectrum saves an exchange, and a convolution two") {
  const std::string forward = "RDFT([8, 8, 8])", inverse = "IRDFT([8, 8, 8])";
  for (const auto& [decomposition, there] :
       {std::pair<Decomposition, std::size_t>{Decomposition::Slab, 1},
        {Decomposition::Pencil, 2}}) {
    CHECK(distributed(forward, {decomposition}).exchanges.size() == there + 1);
    CHECK(distributed(inverse, {decomposition}).exchanges.size() == there + 1);
    const Distribution to = distributed(forward, {decomposition, true}),
                       from = distributed(inverse, {decomposition, true});
    CHECK((to.exchanges.size() == there && from.exchanges.size() == there));
    CHECK(
        (is_transposed(to.output()) && to.output() == from.input() && to.input() == from.output()));
    const Distribution both = distributed(
        fmt::format("{} * Diag(complex h[8, 8, 5]) * {}", inverse, forward), {decomposition});
    CHECK(both.exchanges.size() == 2 * there);
    CHECK(both.arrays[2] == to.output());
  }
}

TEST_CASE("all functions of one size choose their grid of pencils for the same extents") {
  for (const char* text : {"RDFT([8, 6, 10])", "IRDFT([8, 6, 10])", "DCT3(8) (x) RDFT([6, 10])",
                           "RDFT([8, 6, 10]) * Diag(real w[480]) * IRDFT([8, 6, 10])"})
    CHECK(distributed(text, {Decomposition::Pencil, true}).points == std::vector<Size>{8, 6, 10});
}

TEST_CASE("kernels keep the tags of their dimensions, and an adjoint is of any size") {
  CHECK(contains(to_string(distributed("Tag(DFT(8), unroll) (x) DFT(8)")), "Tag(DFT(8), unroll)"));
  CHECK(generate(parse_formula("Adjoint(RDFT([2048, 2048]))"), {.target = Backend::Mpi})
            .operations.total() > 0);
}

TEST_CASE("the kernels of a small array are vector code") {
  for (const char* text : {"DCT2([8, 8])", "DST1([9, 12])", "RDFT([6, 20, 18])"}) {
    const OperationCount ops =
        generate(parse_formula(text), {.target = Backend::Mpi, .isa = "avx2"}).operations;
    INFO(text);
    CHECK(10 * ops.in_vectors >= 9 * ops.total());
  }
}

TEST_CASE("a diagonal at an end of the formula is divided like that side") {
  const Distribution made = distributed("Diag(complex a[64]) * IDFT([8, 8]) * Diag(complex b[64])");
  CHECK(made.arrays[2] == made.output());
  CHECK(made.arrays[3] == made.input());
}

TEST_CASE("what cannot be distributed gets status 2 and the reason") {
  const CProject folder({});
  const std::vector<std::pair<std::string, std::string>> cases{
      {"gen 'DFT(1024)'", "it has one dimension"},
      {"gen 'DFT([4, 4, 4, 4])'", "it has 4 dimensions"},
      {"gen 'DFT([8, 8])^2'", "not a tensor product"},
      {"show 'DFT([2^16, 2^16])' --as matrix", "the limit is 2^20"},
      {"gen 'Diag(real w[8, 8])'", "it has no dimensions"},
      {"gen 'DFT([8, 8])' --decomposition pencil", "pencils need three"},
      {"gen 'Map(64, x -> abs2(x)) * DFT([8, 8])'", "it has a Map"},
      {"gen 'RDFT(8) (x) I(8)'", "only the last dimension"},
      {"gen 'DFT([4, 16]) * DFT([8, 8])'", "8 by 8, and the next takes 4 by 16"},
      {"gen 'Diag(real w[8]) (x) DFT(8)'", "for a single dimension"},
      {"gen 'Diag(DFT([8, 8]) * complex h[64]) * DFT([8, 8])'", "computed from the whole"},
      {"gen 'IDFT([8, 8]) * Diag(real h[64]) * DFT([8, 8]) * Diag(real h[64])'",
       "two different parts"},
      {"gen 'IDFT([8, 8]) * Diag(real h[64]) * DFT([8, 8])' --transposed", "neither of its sides"},
      {"gen 'RDFT([8, 8]) * DCT2([8, 8]) * IRDFT([8, 8])'", "between two exchanges"},
      {"gen 'RDFT([8, 8])' --in-transposed", "and not transposed"},
      {"gen 'DFT([2^14, 2^14, 2^13])'", "2^40"},
      {"gen 'DFT([2^20, 2^20]) (x) DFT([2^20, 2^20])'", "2^40"},
      {"gen 'DFT([8, 8])' --batch 2", "--batch has no meaning with MPI"},
      {"gen 'DFT([8, 8])' --in-place", "--in-place has no meaning with MPI"},
      {"gen 'DFT([8, 8])' --name MPI_fft", "belongs to MPI"},
      {"gen 'Diag(real plan[64]) * DFT([8, 8])'", "cannot be called 'plan'"},
      {"gen 'DFT([8, 8])' --ruletree Base", "the function has 2 kernels"},
      {"search 'DFT([8, 8])'", "one for each of its kernels"},
      {"verify 'DFT([8, 8])' --ranks 0", "--ranks cannot be 0"},
      {"bench 'DFT([1024, 1024, 1024])'", "too large for a check"}};
  for (const auto& [command, reason] : cases) {
    const ProcessResult result = folder.shell("volute " + command + " --target mpi");
    INFO(command << '\n' << result.output);
    CHECK((result.status == 2 && contains(result.output, reason)));
  }
  for (const std::string rest : {"--transposed", "--decomposition pencil", "--ranks 2"})
    CHECK(contains(folder.shell("volute verify 'DFT([8, 8, 8])' " + rest).output,
                   "add --target mpi"));
  CHECK(folder.shell("volute gen 'DFT([1024, 1024, 1024])'").status == 2);
  CHECK(folder.output_of("ls").empty());
}

TEST_CASE("without MPI, gen works and verify says what is missing") {
  const CProject folder({});
  const std::string request = " 'DFT([8, 8])' --target mpi";
  CHECK(folder.shell("MPICC=/absent MPIEXEC=/absent volute gen" + request).status == 0);
  for (const std::string broken :
       {"MPICC=/absent", "MPIEXEC=/absent", "MPICC=false", "MPIEXEC=false"})
    CHECK(folder.shell(fmt::format("{} volute verify{}", broken, request)).status == 3);
}

TEST_CASE("code for MPI compiles cleanly as C99 and C++, and its command makes it again") {
  const CProject folder({});
  CHECK(folder
            .output_of("volute gen 'IRDFT([12, 10, 37]) * Diag(complex h[12, 10, 19])' --target "
                       "mpi --name f --isa portable "
                       "--transposed --decomposition pencil --norm ortho --threads 2 --search "
                       "quick >/dev/null && "
                       "mkdir again && (cd again && sed -n 's/^ \\*   volute gen/volute gen/p' "
                       "../f.h | sh >/dev/null) && "
                       "cmp f.c again/f.c && cmp f.h again/f.h && strict='-Wall -Wextra -Wshadow "
                       "-Wpedantic -Werror -c f.c' && "
                       "mpicc -std=c99 -fopenmp $strict && OMPI_CC=clang++ mpicc -x c++ "
                       "-DOMPI_SKIP_MPICXX $strict "
                       "-Wno-unused-command-line-argument")
            .empty());
}

TEST_CASE("bench times ranks beside FFTW-MPI, also for a convolution") {
  const CProject folder({});
  const nlohmann::json results =
      nlohmann::json::parse(folder.output_of("volute bench 'IRDFT([40, 30])' 'IDFT([40, 30]) * "
                                             "Diag(real h[40, 30]) * DFT([40, 30])' --target mpi "
                                             "--precision f32 --json 2>/dev/null"))["results"];
  CHECK(results.at(0)["reference"] == "fftw-mpi");
  CHECK(results.at(1)["reference"] == "evaluator");
  for (const nlohmann::json& each : results) {
    CHECK((each["passed"] == true && each["ranks"] == 2 && each["exchanges"] == 2));
    CHECK(each["ratio"] == each["fftw_seconds"].get<double>() / each["seconds"].get<double>());
  }
}

constexpr const char* mpi_manifest = R"toml(name = "sim"
target = "mpi"
isa = "native"
transposed = true
[[transform]]
formula = "RDFT([n, n, n])"
n = [12, 1024]
decomposition = "pencil"
[[transform]]
name = "back"
formula = "IDFT([9, 10]) * Diag(real gain[90])"
precision = "f32"
[[transform]]
formula = "DFT(16)"
target = "cpu"
)toml";

TEST_CASE("a library has functions for MPI beside others, and tests itself on any ranks") {
  const CProject folder({});
  folder.write("sim.toml", mpi_manifest);
  CHECK(contains(folder.output_of(
                     "volute lib sim.toml -o sim && cmake -S sim -B build && cmake --build build"),
                 "4 functions"));
  const std::string report = folder.output_of(on_ranks(4) + "build/sim_self_test");
  CHECK(contains(report, "3 of 3 functions passed"));
  CHECK(contains(report, "too large to test: sim_rdft_1024x1024x1024_f64"));
  folder.write("sim.toml", std::string("fftw_api = true\n") + mpi_manifest);
  CHECK(contains(folder.shell("volute lib sim.toml -o sim").output, "not that of FFTW-MPI"));
}

TEST_CASE(
    "CMake builds code for MPI from a formula and from a manifest, and the example is right") {
  const CProject folder({});
  folder.write("sim.toml", mpi_manifest);
  folder.write("CMakeLists.txt", R"cmake(cmake_minimum_required(VERSION 3.21)
project(app C CXX)
find_package(volute REQUIRED)
volute_add_library(sim MANIFEST sim.toml)
volute_add_library(waves FORMULA "DST4([4, 4, 4])" TARGET mpi DECOMPOSITION pencil IN_TRANSPOSED ISA scalar)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE sim waves)
add_subdirectory()cmake" VOLUTE_CHECKOUT "/examples/heat_mpi heat)\n");
  folder.write("main.cpp", R"(#include "sim.hpp"
#include "waves.h"
int main() {
  MPI_Init(nullptr, nullptr);
  sim_back_f32_plan *back;
  waves_plan *plan;
  std::complex<float> x[90] = {1};
  float gain[90] = {3};
  ptrdiff_t start[3], count[3];
  if (sim_back_f32_create(MPI_COMM_SELF, &back) || sim_back_f32(back, x, x, gain) ||
      waves_create(MPI_COMM_WORLD, &plan)) return 1;
  waves_box(plan, 0, start, count);
  MPI_Finalize();
  return x[89] != 3.0f || count[0] != 4 || count[1] != 2 || count[2] != 2;
})");
  CHECK(folder
            .shell("cmake --install " VOLUTE_BUILD " --prefix prefix && cmake -B build -G Ninja "
                   "-DCMAKE_PREFIX_PATH=$PWD/prefix && cmake --build build")
            .status == 0);
  CHECK(folder.output_of(on_ranks(4) + "build/app").empty());
  for (const Size ranks : {1, 7})
    CHECK(contains(folder.output_of(on_ranks(ranks) + "build/heat/heat_mpi"), "after 20 steps"));
}

}  // namespace
}  // namespace volute::test
