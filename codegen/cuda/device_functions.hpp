#pragma once

#include <map>
#include <set>
#include <string>

#include "codegen/c/writer.hpp"
#include "codegen/simd/code.hpp"

namespace volute {

/// The device functions that tasks call, each written once.
class DeviceFunctions {
 public:
  enum class Helper { Load, Store, Root, Times };

  DeviceFunctions(const Code& code, std::string prefix, CWriter& definitions)
      : code_(code), prefix_(std::move(prefix)), definitions_(definitions) {}

  // These give the function's name.
  std::string helper(Helper kind);
  /// A routine's arithmetic: from the array x, with the scale factors w if it has any, to y.
  std::string kernel(const Routine& routine);

  [[nodiscard]] const Code& code() const { return code_; }
  [[nodiscard]] const std::string& prefix() const { return prefix_; }

 private:
  const Code& code_;
  std::string prefix_;
  CWriter& definitions_;
  std::set<Helper> helpers_;
  /// By their text.
  std::map<std::string, std::string> kernels_;
};

}  // namespace volute
