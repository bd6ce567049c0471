// CUDA code as NVIDIA's compiler sees it.

#include <fmt/format.h>

#include <sstream>

#include "formula/text/parse.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/cuda.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

const std::string nvcc =
    "nvcc -O2 -Werror all-warnings -Xcompiler=-Wall,-Wextra,-Werror "
    "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 ";

void check_one_launch_in_registers(const std::vector<Generated>& all) {
  for (const Generated& generated : all) {
    INFO(describe(generated));
    CHECK(generated.launches == 1);
  }
  std::istringstream report(CProject(all).output_of(nvcc + "-Xptxas=-v -c all.cu"));
  std::size_t kernels = 0;
  for (std::string line, before; std::getline(report, line); before = line) {
    if (!contains(line, "stack frame")) continue;
    INFO(before);
    CHECK(line == "    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads");
    ++kernels;
  }
  CHECK(kernels >= 2 * all.size());
}

TEST_CASE("a sample of smooth DFTs is one launch with no spills and no stack frame") {
  if (!has_nvcc()) return;
  Random random(32);
  std::vector<Generated> all{for_gpu("DFT(4096)", Precision::F32),
                             for_gpu("DFT(4096)", Precision::F64)};
  for (const char* family : {"DFT", "RDFT", "IRDFT"}) {
    for (const Precision precision : {Precision::F32, Precision::F64})
      all.push_back(
          for_gpu(fmt::format("{}({})", family, random.among(smooth_sizes())), precision));
  }
  check_one_launch_in_registers(all);
}

TEST_CASE("every smooth DFT is one launch with no spills and no stack frame", "[.sweep]") {
  if (!has_nvcc()) return;
  for (const Size n : smooth_sizes()) {
    std::vector<Generated> all;
    for (const char* family : {"DFT", "RDFT", "IRDFT"}) {
      for (const Precision precision : {Precision::F32, Precision::F64})
        all.push_back(for_gpu(fmt::format("{}({})", family, n), precision));
    }
    check_one_launch_in_registers(all);
  }
}

TEST_CASE("nvcc builds CUDA code for any formula without warnings") {
  if (!has_nvcc()) return;
  Random random(33);
  std::vector<Generated> all{for_gpu("DFT(16411)", Precision::F32),
                             for_gpu("I(1)", Precision::F64)};
  while (all.size() < 20)
    all.push_back(
        random.combination({&cuda_isa(), random.one_in(2) ? Precision::F32 : Precision::F64}));
  CHECK(CProject(all).output_of(nvcc + "-c all.cu").empty());
}

TEST_CASE("a harness and a device function link with the CUDA Toolkit alone, and the header is C") {
  if (!has_nvcc()) return;
  const CProject project({generate(
      parse_formula("RDFT(60)"),
      {.target = Backend::Cuda, .name = "transform", .device_function = true, .harness = true})});
  project.write("own.cu", R"(#include "transform.h"
__global__ void own(double *out) {
  __shared__ __align__(16) double shared[TRANSFORM_BLOCK_SHARED_LEN];
  shared[threadIdx.x] = 1;
  transform_block(shared);
  out[threadIdx.x] = shared[threadIdx.x];
})");
  project.write("caller.c",
                "#include \"transform.h\"\nint caller(void) { return transform_init(); }\n");
  CHECK(project
            .output_of("cc -std=c99 -pedantic -Wall -Werror -c caller.c && " + nvcc +
                       "transform.cu transform_harness.cu own.cu caller.o -lcufft")
            .empty());
  const ProcessResult result = project.shell("CUDA_VISIBLE_DEVICES= ./a.out");
  CHECK(result.status == 3);
  CHECK(contains(result.output, "no GPU"));
}

}  // namespace
}  // namespace volute::test
