// Builds MPI programs, and starts their ranks.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/toolchain/build.hpp"
#include "runtime/toolchain/process.hpp"

namespace volute {

class Mpi {
 public:
  /// The commands that MPICC and MPIEXEC hold, or else `mpicc` and `mpirun`. Throws Unavailable if
  /// either cannot be run.
  static Mpi find();

  /// Writes the files into the program's folder, and builds it from those that end in .c. Gives
  /// what went wrong, if anything does.
  [[nodiscard]] std::optional<std::string> build(const std::filesystem::path& program,
                                                 const std::vector<File>& files,
                                                 const std::vector<std::string>& flags) const;

  /// There may be more ranks than cores. With several threads, no rank is bound to one.
  [[nodiscard]] ProcessResult run(const Command& program, Size ranks, Size threads = 1) const;

 private:
  Mpi(Command compiler, Command launcher)
      : compiler_(std::move(compiler)), launcher_(std::move(launcher)) {}

  Command compiler_;
  Command launcher_;
};

}  // namespace volute
