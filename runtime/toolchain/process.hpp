#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace volute {

struct ProcessResult {
  /// The exit status, or as in a shell, 128 plus the signal that ended the program.
  int status;
  /// Standard output and standard error, as they came.
  std::string output;
};

/// Runs a program, which is looked up in PATH, without a shell. Nothing if it cannot be started.
/// A checkpoint is called often meanwhile. If that throws, the program ends, with those that it
/// runs.
std::optional<ProcessResult> run_process(const std::vector<std::string>& command,
                                         const std::function<void()>& checkpoint = {});

/// Runs `job` in a copy of this process, and gives its result, which is below 100. Nothing if it
/// crashed, or was still running after so many seconds.
std::optional<int> run_in_isolation(const std::function<int()>& job, unsigned seconds,
                                    const std::function<void()>& checkpoint = {});

}  // namespace volute
