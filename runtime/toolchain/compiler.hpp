// Compiles generated code with the system's C compiler, and loads it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/toolchain/build.hpp"
#include "runtime/toolchain/callable.hpp"
#include "runtime/toolchain/shared_library.hpp"

namespace volute {

class Compiler {
 public:
  /// The one that CC names, with any flags that it holds, or else `cc`, `gcc` or `clang`. Throws
  /// Unavailable if there is none that can build a library, with OpenMP if there are several
  /// threads.
  static Compiler find(Size threads = 1);

  /// The functions need different names. They are compiled a few to a file, on all cores, because
  /// reading the intrinsics' header takes as long as compiling a transform.
  /// The checkpoint is as for run_process().
  [[nodiscard]] std::vector<Callable> compile(std::span<const Sources> functions,
                                              const std::function<void()>& checkpoint = {}) const;
  [[nodiscard]] std::string assembly_of(const Sources& function,
                                        const std::function<void()>& checkpoint) const;

  /// Its make and version, with the flags that CC holds.
  [[nodiscard]] const std::string& description() const { return description_; }

 private:
  explicit Compiler(Command command) : command_(std::move(command)) {}

  /// Builds `main` with the files that it includes. Gives what went wrong instead, if anything
  /// does.
  [[nodiscard]] std::variant<SharedLibrary, std::string> build(
      const std::string& main, std::span<const Sources> included, os::Stay stay,
      const std::function<void()>& checkpoint = {}) const;
  [[nodiscard]] std::vector<Callable> compile_together(
      std::span<const Sources> functions, const std::function<void()>& checkpoint) const;

  void enable_openmp();

  Command command_;
  std::string description_;
};

/// Throws Unavailable if this processor cannot run code for the target.
void require_host_support(const Target& target);

}  // namespace volute
