// CUDA code as NVIDIA's compiler sees it.

#include <fmt/format.h>

#include <fstream>
#include <regex>
#include <sstream>

#include "driver/settings.hpp"
#include "formula/text/parse.hpp"
#include "search/cost/gpu/model.hpp"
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

/// The formulas of bench/cuda.txt, each with its options.
std::vector<std::pair<std::string, Options>> cases_of_suite() {
  std::vector<std::pair<std::string, Options>> cases;
  std::ifstream list(VOLUTE_CHECKOUT "/bench/cuda.txt");
  for (std::string line; std::getline(list, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t end = std::min(line.find(" --"), line.size());
    std::vector<Setting> settings;
    std::istringstream words(line.substr(end));
    for (std::string word; words >> word;) {
      if (word.starts_with("--")) settings.push_back({&find_option(word.substr(2)), "true"});
      if (!word.starts_with("--")) settings.back().value = word;
    }
    cases.emplace_back(line.substr(0, end), with_settings({}, settings));
  }
  return cases;
}

void check_occupancy(const std::vector<std::pair<std::string, Options>>& cases) {
  std::vector<Generated> all;
  for (const auto& [formula, options] : cases) {
    for (const Precision precision : {Precision::F32, Precision::F64})
      all.push_back(for_gpu(formula, precision, options));
  }
  const Ptxas ptxas = Ptxas::find().value();
  for (const Generated& generated : all) {
    INFO(describe(generated));
    const std::vector<GpuKernel> kernels = kernels_of(generated.function().code().program.steps);
    const std::vector<KernelUsage> usage =
        ptxas.usage_of(generated.sources, count_of(kernels), generated.target.machine->gpu).value();
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      const Size by_shared_memory = resident_blocks_of(kernels[i], 1, generated.target);
      CHECK(usage[i].spilled_bytes == 0);
      CHECK(resident_blocks_of(kernels[i], usage[i].registers, generated.target) >=
            std::min<Size>(2, by_shared_memory));
    }
  }
}

TEST_CASE("the suite's hardest kernels do not spill, and leave registers for a second block") {
  if (!has_nvcc()) return;
  std::vector<std::pair<std::string, Options>> cases = cases_of_suite();
  cases.resize(9);
  check_occupancy(cases);
}

TEST_CASE("no kernel of the suite spills, and each leaves registers for a second block",
          "[.sweep]") {
  if (has_nvcc()) check_occupancy(cases_of_suite());
}

TEST_CASE("ptxas's report shows the spills of a kernel that is left too few registers") {
  if (!has_nvcc()) return;
  const auto forecast_with = [](std::int32_t blocks) {
    const Generated generated =
        for_gpu("DFT(2048)", Precision::F64,
                {.schedule = Schedule().with(Parameter::ResidentBlocks, Amount::exactly(blocks))});
    const std::vector<KernelUsage> usage =
        Ptxas::find().value().usage_of(generated.sources, 1, Gpu()).value();
    return std::pair(usage.front(), forecast_on_gpu(generated.function().code(), usage).workload);
  };
  const auto [roomy, little] = forecast_with(1);
  const auto [tight, much] = forecast_with(6);
  CHECK(roomy.spilled_bytes == 0);
  CHECK(tight.registers <= 65536 / (6 * 128));
  CHECK(tight.spilled_bytes > 0);
  CHECK(much.conflicts > little.conflicts);
}

/// The most that a kernel takes. With its rounds unrolled, a thread runs each instruction once.
double instructions_per_point(Size points, const std::string& gpu) {
  Generated generated = for_gpu(fmt::format("DFT({})", points), Precision::F32, {.gpu = gpu});
  std::string& source = generated.sources.source;
  source = std::regex_replace(source, std::regex(R"(#pragma unroll \d+)"), "#pragma unroll");
  const std::string sections =
      CProject({generated}).output_of("nvcc -O2 -arch=sm_90 -cubin all.cu && size -A all.cubin");
  constexpr double instruction_bytes = 16;
  double most = 0;
  int number = 0;
  for (const GpuKernel& kernel : kernels_of(generated.function().code().program.steps)) {
    std::smatch text;
    REQUIRE(std::regex_search(
        sections, text,
        std::regex(fmt::format(R"(\.text\.\w*launch{}(?!ILb0E)\w* +(\d+))", number++))));
    const OuterLoop& launch = *kernel.loops.front();
    most = std::max(most, std::stod(text.str(1)) / instruction_bytes *
                              static_cast<double>(launch.block.threads * launch.loop.extent) /
                              static_cast<double>(launch.block.units * points));
  }
  return most;
}

TEST_CASE("a power of two takes at most 50 instructions for each point and pass in f32") {
  if (!has_nvcc()) return;
  for (const auto& [exponent, gpu] :
       {std::pair(12, "any"), {14, "sm_90"}, {20, "any"}, {24, "any"}}) {
    INFO(exponent << ' ' << gpu);
    CHECK(instructions_per_point(Size{1} << exponent, gpu) <= 50);
  }
}

TEST_CASE("every power of two takes as few instructions as the manual says", "[.sweep]") {
  if (!has_nvcc()) return;
  for (int exponent = 1; exponent <= 26; ++exponent) {
    for (const char* gpu : {"any", "sm_90"}) {
      INFO(exponent << ' ' << gpu);
      // These two have a pass of three stages that also takes the twiddles between the passes.
      const bool is_crowded = exponent == 21 || exponent == 22;
      CHECK(instructions_per_point(Size{1} << exponent, gpu) <= (is_crowded ? 58 : 50));
    }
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
