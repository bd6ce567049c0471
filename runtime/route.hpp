#pragma once

namespace volute {

/// How a function gets to run in this process.
enum class Route {
  Compiler,     ///< as the C that `gen` writes
  MachineCode,  ///< made in process, or where that cannot be, as the C
};

}  // namespace volute
