#include "runtime/toolchain/shim.hpp"

#include <fmt/format.h>

#include "formula/error.hpp"
#include "machine/machine.hpp"

namespace volute {
namespace {

std::vector<File> shim_headers() {
  return {
      {
          "blocks.h",
#include "shim_blocks.inc"
      },
      {
          "cuda_runtime.h",
#include "shim_cuda_runtime.inc"
      },
      {
          "language.h",
#include "shim_language.inc"
      },
      {
          "runtime_types.h",
#include "shim_runtime_types.inc"
      },
  };
}

/// A misaligned pair is a fault on a GPU, so it traps here too.
const std::vector<std::string> shim_flags{"-std=c++17",
                                          "-O1",
                                          "-w",
                                          "-shared",
                                          "-fPIC",
                                          "-fno-strict-aliasing",
                                          "-ffp-contract=off",
                                          "-fsanitize=alignment",
                                          "-fsanitize-undefined-trap-on-error",
                                          "-DVOLUTE_NO_CUFFT",
                                          "-lm"};

}  // namespace

Shim Shim::find() {
  std::string first_failure;
  for (const Command& command : commands_in("CXX", {"c++", "g++", "clang++"})) {
    const auto probe = build_library(command, shim_flags, {{"probe.cpp", "#include <cstddef>\n"}});
    if (std::holds_alternative<SharedLibrary>(probe)) return Shim(command);
    if (first_failure.empty()) first_failure = std::get<std::string>(probe);
  }
  throw Unavailable(
      "found no GPU, and no working C++ compiler to run CUDA code on the CPU: " + first_failure,
      "install one (on Debian or Ubuntu: apt install g++), or name it in CXX");
}

std::vector<Callable> Shim::compile(std::span<const Sources> functions,
                                    const std::string& more) const {
  const TemporaryFolder headers;
  write_files(headers.path(), shim_headers());
  std::vector<File> files{{"all-functions.cpp", "#include <cuda_runtime.h>\n"}};
  for (const Sources& function : functions) {
    files.front().text += fmt::format("#include \"{}.cu\"\n", function.name);
    add_files(function, files);
  }
  files.front().text += more;
  std::vector<std::string> flags = shim_flags;
  flags.push_back("-I" + headers.path().string());
  const auto built = build_library(command_, flags, files);
  if (const auto* failure = std::get_if<std::string>(&built))
    throw std::logic_error("generated code does not compile: " + *failure);
  std::vector<Callable> callables;
  callables.reserve(functions.size());
  for (const Sources& function : functions)
    callables.emplace_back(std::get<SharedLibrary>(built), function.name);
  return callables;
}

void Shim::model(const Callable& function, const Target& target) {
  *static_cast<int*>(function.symbols()("volute_shim_shared_bytes")) =
      static_cast<int>(target.machine->gpu.shared_bytes);
}

Verdict Shim::check(const Callable& function, const Judge& judge, Size batch) {
  int& order = *static_cast<int*>(function.symbols()("volute_shim_order"));
  const Call launch = [&](const std::vector<void*>& pointers) {
    const int none = function.launch(pointers, 0);
    return none != 0 ? none : function.launch(pointers, batch);
  };
  order = 0;
  Verdict worst = judge(launch, {}, {Placement::AfterGuard});
  const auto take = [&](const Verdict& verdict) {
    if (worst.passed() && !(verdict.passed() && verdict.error <= worst.error)) worst = verdict;
  };
  order = 1;
  take(judge(launch, {}, {Placement::BeforeGuard}));
  order = 2;
  take(judge(launch, {}, {Placement::Unaligned}));
  order = 3;
  take(judge(
      [&](const std::vector<void*>& pointers) { return function.through_host(pointers, batch); },
      {}, {Placement::BeforeGuard}));
  return worst;
}

}  // namespace volute
