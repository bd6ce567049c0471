#include "runtime/toolchain/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <nlohmann/json.hpp>

#include "formula/error.hpp"
#include "os/host.hpp"
#include "runtime/parallel.hpp"
#include "runtime/toolchain/nvcc.hpp"
#include "runtime/toolchain/process.hpp"

namespace volute {
namespace {

constexpr const char* smaller_gpu_hint =
    "name this GPU with --gpu, or leave that out for code that runs on all";

HarnessReport report_of(const ProcessResult& result) {
  constexpr int lacks_something = 3;
  if (result.status == lacks_something)
    throw Unavailable(fmt::format("the GPU cannot run the harness: {:.300}", result.output),
                      result.output.find("shared memory") != std::string::npos
                          ? smaller_gpu_hint
                          : "free its memory, or give a smaller --batch");
  const auto json = nlohmann::json::parse(result.output, nullptr, false);
  if (!json.is_object())
    return {.verdict = {.error = INFINITY, .well_behaved = false},
            .failure = fmt::format("{:.300}", result.output)};
  const auto seconds = [&](const char* key) {
    return json.contains(key) ? std::optional(json[key].get<double>()) : std::nullopt;
  };
  return {json.at("gpu"),
          {json.at("error"), json.at("bound"),
           json.at("passed") || json.at("error") > json.at("bound")},
          json.value("batch", Size{0}),
          seconds("seconds"),
          seconds("pooled_seconds"),
          seconds("synchronised_seconds"),
          seconds("copy_seconds"),
          seconds("cufft_seconds")};
}

struct FirstGpu {
  std::string name;
  /// The most that a block can have.
  int shared_bytes;
};

std::optional<FirstGpu> ask_driver() {
  constexpr int major_capability = 75, most_shared_bytes = 97, oldest = 8;
  const std::optional<SharedLibrary> driver = SharedLibrary::find("cuda", {"1"});
  int device = 0, major = 0, shared_bytes = 0;
  const auto ask = [&](int attribute, int& value) {
    return driver->function<int(int*, int, int)>("cuDeviceGetAttribute")(&value, attribute, device);
  };
  std::array<char, 256> name{};
  if (!driver || driver->function<int(unsigned)>("cuInit")(0) != 0 ||
      driver->function<int(int*, int)>("cuDeviceGet")(&device, 0) != 0 ||
      ask(major_capability, major) != 0 || major < oldest ||
      ask(most_shared_bytes, shared_bytes) != 0 ||
      driver->function<int(char*, int, int)>("cuDeviceGetName")(name.data(), name.size() - 1,
                                                                device) != 0)
    return std::nullopt;
  return FirstGpu{name.data(), shared_bytes};
}

}  // namespace

std::optional<std::string> find_gpu() {
  const std::optional<FirstGpu> gpu = ask_driver();
  return gpu ? std::optional(gpu->name) : std::nullopt;
}

std::string machine_name(const Target& target) {
  return target.is_gpu() ? find_gpu().value_or("") : os::processor();
}

Toolkit Toolkit::find() {
  const std::optional<FirstGpu> gpu = ask_driver();
  if (!gpu) {
    throw Unavailable(
        "found no GPU: timing CUDA code needs one of compute capability 8.0 or later, and its "
        "driver",
        "'volute verify --target cuda' checks the code on the CPU, and 'volute gen --harness' "
        "writes a program that times it elsewhere");
  }
  const std::optional<Nvcc> nvcc = Nvcc::find();
  if (!nvcc)
    throw Unavailable(fmt::format("found the GPU {}, but no nvcc", gpu->name),
                      "install the CUDA Toolkit, or name its compiler in CUDACXX");
  Toolkit toolkit;
  toolkit.command_ = nvcc->command;
  toolkit.gpu_ = gpu->name;
  toolkit.shared_bytes_ = gpu->shared_bytes;
  toolkit.description_ = nvcc->description;
  return toolkit;
}

void Toolkit::require_room_for(const Function& function) const {
  const Size needed =
      std::max(unportable_shared_bytes(function.code()),
               function.block ? unportable_shared_bytes(*function.block) : std::nullopt)
          .value_or(0);
  if (needed <= shared_bytes_) return;
  throw Unavailable(
      fmt::format("the code needs {} bytes of shared memory in a block, and the GPU {} has {}",
                  needed, gpu_, shared_bytes_),
      smaller_gpu_hint);
}

Callable Toolkit::compile(const Sources& function) const {
  std::vector<File> files;
  add_files(function, files);
  std::swap(files[0], files[1]);
  // The CUDA runtime inside it cannot be unloaded.
  const auto built = build_library(command_, {"-O2", "-arch=native", "-shared", "-Xcompiler=-fPIC"},
                                   files, os::Stay::ForGood);
  if (const auto* failure = std::get_if<std::string>(&built))
    throw Unavailable("nvcc cannot build the code: " + *failure,
                      "check that the CUDA Toolkit knows this GPU and this C++ compiler");
  return {std::get<SharedLibrary>(built), function.name};
}

std::vector<HarnessReport> Toolkit::run(std::span<const Harness> harnesses, bool with_cufft) const {
  const TemporaryFolder folder;
  const auto program = [&](std::size_t i) { return folder.path() / std::to_string(i) / "harness"; };
  const auto build = [&](std::size_t i) {
    const Sources& function = harnesses[i].function;
    std::vector<File> files{{"the-harness.cu", harnesses[i].program}};
    add_files(function, files);
    return compile_in(program(i).parent_path(), command_,
                      {(program(i).parent_path() / files.back().name).string(), "-O2",
                       "-arch=native", with_cufft ? "-lcufft" : "-DVOLUTE_NO_CUFFT"},
                      files, program(i));
  };
  for_each_in_parallel(harnesses.size(), [&](std::size_t i) {
    if (const std::optional<std::string> failure = build(i); failure && !stop_requested())
      throw Unavailable(
          "nvcc cannot build the harness: " + *failure,
          "check that the CUDA Toolkit knows this GPU and this C++ compiler, and has cuFFT");
  });
  std::vector<HarnessReport> reports;
  reports.reserve(harnesses.size());
  for (std::size_t i = 0; i < harnesses.size(); ++i)
    reports.push_back(report_of(run_process({program(i).string()}).value_or(ProcessResult{1, ""})));
  return reports;
}

}  // namespace volute
