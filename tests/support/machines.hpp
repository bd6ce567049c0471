// Running generated code in a process of its own: on another processor, or in other circumstances.
#pragma once

#include <string>
#include <vector>

#include "runtime/verify/judge.hpp"
#include "tests/support/c_project.hpp"

namespace volute::test {

struct Machine {
  /// The compiler with its flags.
  std::string compiler;
  /// What goes before the program's name to run it.
  std::string launcher{};
  bool big_endian = false;
};

/// QEMU, with a processor such as `Nehalem` or `cortex-a53`.
Machine qemu(const std::string& architecture, const std::string& processor);

/// QEMU for RISC-V with its vector extension, and for s390x with its vector facility.
/// QEMU 7.2 aborts on RISC-V's vfcvt.rtz, so code for that one must not store integers.
Machine riscv_with_vectors();
Machine s390x_with_vectors();

/// One of QEMU's boards, with the core `m4` or `m55`.
Machine cortex(const std::string& core);

/// Runs the instruction set on any processor: those of Arm through QEMU, and those of x86 through
/// SIMDe.
Machine emulator_of(const Isa& isa);

/// Builds all for the machine, without warnings. Each call runs one of them there.
std::vector<Call> calls_on(const Machine& machine, const std::vector<Generated>& all);

/// Checks each of those against its bound.
void check_on(const Machine& machine, const std::vector<Generated>& all);

/// The same for WebAssembly under Node.
std::vector<Call> calls_under_node(const std::vector<Generated>& all);
void check_under_node(const std::vector<Generated>& all);

// The parts of a Machine's calls.

/// A program that makes one call on the arrays in the file `arrays`, and writes them back. Its
/// arguments are a number, and each array's bytes and place in a page. Guard pages surround each
/// array. It lacks the function that starts with `call_opening`, which makes the call.
extern const std::string_view driver_source;
constexpr std::string_view call_opening = "static int call(int number, void **p) {\n";

/// The arguments for NAME in that function.
std::string pointers_of(const Generated& generated);

/// Runs a command, which ends in that program and its number, on the pointers of a call.
int call_in(const CProject& project, std::string command, const Generated& generated,
            std::vector<void*> pointers, bool big_endian = false);

}  // namespace volute::test
