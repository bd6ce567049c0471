#include "runtime/toolchain/process.hpp"

#include "formula/text/read_file.hpp"
#include "runtime/files.hpp"

namespace volute {

std::optional<ProcessResult> run_process(const Command& command,
                                         const std::function<void()>& checkpoint) {
  // A file, and not a pipe: a child that another thread starts would inherit the pipe and hold it
  // open.
  const TemporaryFolder folder;
  const std::filesystem::path log = folder.path() / "output";
  const std::optional<int> status = os::run_program(command, log, checkpoint);
  if (!status) return std::nullopt;
  return ProcessResult{*status, read_file(log)};
}

}  // namespace volute
