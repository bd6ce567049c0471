#include "runtime/toolchain/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <thread>

#include "formula/error.hpp"
#include "formula/text/read_file.hpp"
#include "runtime/files.hpp"

namespace volute {

namespace {

constexpr const char* probe_source = R"(#include <stdlib.h>
#ifdef __cplusplus
extern "C"
#endif
const char *version(void) {
#if defined __clang__
  return "Clang " __clang_version__;
#elif defined __GNUC__
  return "GCC " __VERSION__;
#else
  return "unknown";
#endif
}
)";

constexpr const char* openmp_probe_source = R"(void count_threads(int *count) {
#pragma omp parallel
#pragma omp atomic
  ++*count;
}
#if defined __GNUC__ && !defined __clang__ && !defined _WIN32
/* Code that the child of a fork loads would wait for threads that only the parent has. */
#include <omp.h>
#include <pthread.h>
static void end_threads(void) { omp_pause_resource_all(omp_pause_soft); }
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(end_threads, 0, 0); }
#endif
)";

const std::vector<std::string> library_flags{
    "-O2", "-shared", "-fPIC", "-fno-semantic-interposition", "-fvisibility=default", "-lm"};

/// A file that includes the functions, and then those files.
std::vector<File> files_for(const std::string& main, std::span<const Sources> included) {
  std::vector<File> files{{"all-functions.c", main}};
  for (const Sources& function : included) add_files(function, files);
  return files;
}

std::string including(std::span<const Sources> functions) {
  std::string main = "#define VOLUTE_INLINE\n";
  for (const Sources& function : functions)
    main += fmt::format("#include \"{}.{}\"\n", function.name, function.source.empty() ? 'h' : 'c');
  return main;
}

}  // namespace

Compiler Compiler::find(Size threads) {
  std::string first_failure;
  for (const Command& command : commands_in("CC", {"cc", "gcc", "clang"})) {
    Compiler compiler(command);
    const auto probe = compiler.build(probe_source, {}, os::Stay::WhileUsed);
    if (const auto* library = std::get_if<SharedLibrary>(&probe)) {
      compiler.description_ = library->function<const char*()>("version")();
      for (std::size_t i = 1; i < command.size(); ++i) {
        if (command[i].starts_with('-')) compiler.description_ += ' ' + command[i];
      }
      if (threads > 1) compiler.enable_openmp();
      return compiler;
    }
    if (first_failure.empty()) first_failure = std::get<std::string>(probe);
  }
  throw Unavailable(
      "found no working C compiler: " + first_failure,
      "install one (on Debian or Ubuntu: apt install gcc libc6-dev), or name it in CC");
}

void Compiler::enable_openmp() {
  command_.emplace_back("-fopenmp");
  // The probe keeps OpenMP's runtime loaded, because its threads outlive the code that started
  // them.
  const auto probe = build(openmp_probe_source, {}, os::Stay::ForGood);
  if (const auto* failure = std::get_if<std::string>(&probe)) {
    throw Unavailable("the C compiler has no working OpenMP: " + *failure,
                      "install its runtime (for Clang on Debian or Ubuntu: apt install "
                      "libomp-dev, or libomp-N-dev for clang-N), or name another compiler in CC");
  }
}

std::variant<SharedLibrary, std::string> Compiler::build(
    const std::string& main, std::span<const Sources> included, os::Stay stay,
    const std::function<void()>& checkpoint) const {
  return build_library(command_, library_flags, files_for(main, included), stay, checkpoint);
}

std::string Compiler::assembly_of(const Sources& function,
                                  const std::function<void()>& checkpoint) const {
  const TemporaryFolder folder;
  const std::filesystem::path product = folder.path() / "functions.s";
  if (const std::optional<std::string> failure =
          compile_in(folder.path(), command_, {"-O2", "-fPIC", "-fno-semantic-interposition", "-S"},
                     files_for(including({&function, 1}), {&function, 1}), product, checkpoint))
    throw std::logic_error("generated code does not compile: " + *failure);
  return read_file(product);
}

std::vector<Callable> Compiler::compile_together(std::span<const Sources> functions,
                                                 const std::function<void()>& checkpoint) const {
  const auto built = build(including(functions), functions, os::Stay::WhileUsed, checkpoint);
  if (const auto* failure = std::get_if<std::string>(&built)) {
    throw std::logic_error("generated code does not compile: " + *failure);
  }
  const auto& library = std::get<SharedLibrary>(built);
  std::vector<Callable> callables;
  callables.reserve(functions.size());
  for (const Sources& function : functions) callables.emplace_back(library, function.name);
  return callables;
}

std::vector<Callable> Compiler::compile(std::span<const Sources> functions,
                                        const std::function<void()>& checkpoint) const {
  std::vector<std::future<std::vector<Callable>>> jobs;
  for (Size cores = std::max(1U, std::thread::hardware_concurrency()); !functions.empty();
       --cores) {
    const std::span<const Sources> share = functions.first(ceil_div(count_of(functions), cores));
    jobs.push_back(
        std::async(std::launch::async, [&, share] { return compile_together(share, checkpoint); }));
    functions = functions.subspan(share.size());
  }
  std::vector<Callable> callables;
  for (auto& job : jobs) {
    const std::vector<Callable> part = job.get();
    callables.insert(callables.end(), part.begin(), part.end());
  }
  return callables;
}

void require_host_support(const Target& target) {
  if (target.isa->on_host()) return;
  throw Unavailable(
      fmt::format("this processor cannot run {} code", target.isa->name),
      "use --isa native here; 'volute gen' without a timed search works for any instruction set");
}

}  // namespace volute
