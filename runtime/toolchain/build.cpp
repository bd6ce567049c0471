#include "runtime/toolchain/build.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <iterator>
#include <sstream>

#include "runtime/toolchain/process.hpp"

namespace volute {

std::vector<std::string> command_in(const char* variable) {
  const char* text = std::getenv(variable);
  std::istringstream words(text != nullptr ? text : "");
  return {std::istream_iterator<std::string>(words), {}};
}

void add_files(const Sources& function, std::vector<File>& files) {
  files.push_back({function.name + ".h", function.header});
  if (!function.source.empty()) files.push_back({function.name + function.ending, function.source});
}

std::optional<std::string> compile_in(const std::filesystem::path& folder,
                                      const std::vector<std::string>& command,
                                      const std::vector<std::string>& flags,
                                      const std::vector<File>& files,
                                      const std::filesystem::path& product) {
  write_files(folder, files);
  std::vector<std::string> line = command;
  line.insert(line.end(), {"-o", product.string(), (folder / files.front().name).string()});
  line.insert(line.end(), flags.begin(), flags.end());
  const std::optional<ProcessResult> result = run_process(line);
  if (!result) return fmt::format("cannot run '{}'", command.front());
  if (result->status == 0) return std::nullopt;
  return fmt::format("'{}' failed with status {} {:.2000}", fmt::join(command, " "), result->status,
                     result->output);
}

std::variant<SharedLibrary, std::string> build_library(const std::vector<std::string>& command,
                                                       const std::vector<std::string>& flags,
                                                       const std::vector<File>& files,
                                                       SharedLibrary::Stay stay) {
  const TemporaryFolder folder;
  const std::filesystem::path library = folder.path() / "functions.so";
  if (std::optional<std::string> failure =
          compile_in(folder.path(), command, flags, files, library))
    return *failure;
  if (std::optional<SharedLibrary> loaded = SharedLibrary::open(library.string(), stay))
    return *loaded;
  return "cannot load what it built: " + SharedLibrary::failure();
}

}  // namespace volute
