#pragma once

#include <string>
#include <vector>

#include "codegen/simd/code.hpp"

namespace volute {

struct RoutineText {
  struct Parameter {
    Argument argument;
    /// Whether the stride that is given at run time follows the pointer.
    bool strided;
  };

  /// The parameter list and the body of a C function.
  std::string text;
  /// The first parameters. After them come the routine's tables, the number of its tile if it has
  /// one, and the first and the last trip of its share if it has one.
  std::vector<Parameter> arguments;
  /// Whether the function is one trip of the routine's loops, which are then the caller's. It takes
  /// their counters in place of a share, and must not be inlined.
  bool is_one_trip;
};

/// Which builds of a file compile some code.
enum class Builds { All, Optimised };

RoutineText routine_text(const Code& code, const Routine& routine, Builds builds);

}  // namespace volute
