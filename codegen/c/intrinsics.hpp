// How C spells each instruction set, as data.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/simd/code.hpp"

namespace volute {

/// Where code for an instruction set builds and runs.
struct Platform {
  /// For people.
  std::string_view processor;
  /// One operand for the preprocessor; empty for anywhere.
  std::string_view condition;
  /// The bits of x86's CPUID leaves 1 (ECX) and 7 (EBX), and those of the registers that the
  /// operating system saves (XCR0). None if all processors that meet the condition will do.
  std::optional<std::array<unsigned, 3>> cpuid_bits{};
};

std::string c_literal(double value, ScalarType type);

class Intrinsics {
 public:
  struct Dialect;

  explicit Intrinsics(const Target& target);

  /// The lines that include the intrinsics, and the features that a function asks the compiler for.
  /// Either may be empty.
  [[nodiscard]] std::string_view preamble() const;
  [[nodiscard]] std::string_view features() const;
  [[nodiscard]] const Platform& platform() const;
  /// Whether values go through VOLUTE_PIN, which holds a compiler to their order.
  [[nodiscard]] bool pins() const;

  [[nodiscard]] std::string type(int lanes) const;
  [[nodiscard]] std::string constant(int lanes, std::vector<double> values) const;

  /// The expression for an instruction. If it accesses memory, that is at `address`, where
  /// `element` is.
  [[nodiscard]] std::string expression(const Instruction& instruction, const BasicBlock& block,
                                       const std::array<std::string, 3>& operands,
                                       const std::string& address = {},
                                       const std::string& element = {}) const;

 private:
  /// Fills in the fields that depend on the precision and the width alone.
  [[nodiscard]] std::string sized(std::string_view pattern, int lanes) const;

  Target target_;
  const Dialect* dialect_;
};

}  // namespace volute
