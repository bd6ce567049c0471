// From a function to its entry points in this process: as machine code, or through a C compiler.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "runtime/route.hpp"
#include "runtime/toolchain/compiler.hpp"

namespace volute {

/// Why this process can have no machine code for a target, or for any; nothing if it can.
std::optional<std::string> obstacle_to_machine_code(const Target& target = {});

class Loader {
 public:
  /// Throws Unavailable if this processor cannot run code for the target, or if that takes a
  /// compiler and there is none.
  Loader(Route route, const Target& target);

  /// The variant that this processor runs. Several at once need different names, and take all
  /// cores. The checkpoint is called often, and may throw.
  [[nodiscard]] std::vector<Callable> load(std::span<const Function> functions,
                                           const std::function<void()>& checkpoint = {}) const;
  [[nodiscard]] Callable load(const Function& function,
                              const std::function<void()>& checkpoint = {}) const {
    return load(std::span(&function, 1), checkpoint).front();
  }
  /// The instructions that load() gives, as text.
  [[nodiscard]] std::string assembly_of(const Function& function,
                                        const std::function<void()>& checkpoint = {}) const;

  [[nodiscard]] Route route() const { return compiler_ ? Route::Compiler : Route::MachineCode; }
  /// What makes the instructions.
  [[nodiscard]] std::string description() const;

 private:
  std::optional<Compiler> compiler_;
};

}  // namespace volute
