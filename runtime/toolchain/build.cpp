#include "runtime/toolchain/build.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "formula/error.hpp"

namespace volute {

std::vector<Command> commands_in(const char* variable, const std::vector<std::string>& programs) {
  const char* text = std::getenv(variable);
  const std::optional<Command> named = os::split_command(text != nullptr ? text : "");
  if (!named)
    throw Unavailable(fmt::format("{} is not a program with arguments", variable),
                      "close its quotes, and quote any of | & ; < > ( ) { }");
  if (!named->empty()) return {*named};
  std::vector<Command> commands;
  commands.reserve(programs.size());
  for (const std::string& program : programs) commands.push_back({program});
  return commands;
}

void add_files(const Sources& function, std::vector<File>& files) {
  files.push_back({function.name + ".h", function.header});
  if (!function.source.empty()) files.push_back({function.name + function.ending, function.source});
}

std::optional<std::string> compile_in(const std::filesystem::path& folder, const Command& command,
                                      const std::vector<std::string>& flags,
                                      const std::vector<File>& files,
                                      const std::filesystem::path& product,
                                      const std::function<void()>& checkpoint) {
  write_files(folder, files);
  std::vector<std::string> line = command;
  line.insert(line.end(), {"-o", product.string(), (folder / files.front().name).string()});
  line.insert(line.end(), flags.begin(), flags.end());
  const std::optional<ProcessResult> result = run_process(line, checkpoint);
  if (!result) return fmt::format("cannot run '{}'", command.front());
  if (result->status == 0 && std::filesystem::exists(product)) return std::nullopt;
  return fmt::format("'{}' failed with status {} {:.2000}", fmt::join(command, " "), result->status,
                     result->output);
}

std::variant<SharedLibrary, std::string> build_library(const Command& command,
                                                       const std::vector<std::string>& flags,
                                                       const std::vector<File>& files,
                                                       os::Stay stay,
                                                       const std::function<void()>& checkpoint) {
  require_libraries("code from a compiler");
  const TemporaryFolder folder;
  const std::filesystem::path library = folder.path() / os::library_files("functions", "").front();
  if (std::optional<std::string> failure =
          compile_in(folder.path(), command, flags, files, library, checkpoint))
    return *failure;
  if (std::optional<SharedLibrary> loaded = SharedLibrary::open(library.string(), stay))
    return *loaded;
  return "cannot load what it built: " + os::load_failure();
}

}  // namespace volute
