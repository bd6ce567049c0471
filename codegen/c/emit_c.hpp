// The two files that a user gets. docs/generated-code.md lists what they promise.
#pragma once

#include <string>

#include "codegen/c/definitions.hpp"
#include "codegen/ir/function.hpp"

namespace volute {

struct Sources {
  /// The C identifier of the function, and the stem of both file names.
  std::string name;
  std::string header;
  /// Empty if the header holds everything.
  std::string source;
  /// That of the source's file name.
  std::string ending = ".c";
};

Sources emit_c(const Function& function);

/// All definitions, to follow the function's declarations and a prelude.
std::string emit_code(const Function& function, Definitions& definitions);

}  // namespace volute
