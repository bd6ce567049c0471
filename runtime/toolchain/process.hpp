#pragma once

#include <functional>
#include <optional>
#include <string>

#include "os/processes.hpp"

namespace volute {

using os::Command;

struct ProcessResult {
  int status;
  /// Standard output and standard error, as they came.
  std::string output;
};

/// As os::run_program(), with the output kept.
std::optional<ProcessResult> run_process(const Command& command,
                                         const std::function<void()>& checkpoint = {});

}  // namespace volute
