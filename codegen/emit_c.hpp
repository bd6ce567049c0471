// The two files that a user gets. docs/generated-code.md lists what they promise.
#pragma once

#include <string>

#include "codegen/function.hpp"

namespace volute {

struct Sources {
  /// The C identifier of the function, and the stem of both file names.
  std::string name;
  std::string header;
  std::string source;
  /// That of the source's file name.
  std::string ending = ".c";
};

Sources emit_c(const Function& function);

}  // namespace volute
