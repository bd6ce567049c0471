// Running generated code in a process of its own: on another processor, or in other circumstances.
#pragma once

#include <string>
#include <vector>

#include "driver/generate.hpp"

namespace volute::test {

struct Machine {
  /// The compiler with its flags.
  std::string compiler;
  /// What goes before the program's name to run it.
  std::string launcher{};
};

/// QEMU, with a processor such as `Nehalem` or `cortex-a53`.
Machine qemu(const std::string& architecture, const std::string& processor);

/// Runs the instruction set on any processor: NEON through QEMU, and those of x86 through SIMDe.
Machine emulator_of(const Isa& isa);

/// Builds all for the machine, without warnings, and checks each there against its bound.
void check_on(const Machine& machine, const std::vector<Generated>& all);

}  // namespace volute::test
