#include "runtime/toolchain/build.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <wordexp.h>

#include <cstdlib>

#include "formula/error.hpp"
#include "runtime/toolchain/process.hpp"

namespace volute {

std::vector<Command> commands_in(const char* variable, const std::vector<std::string>& programs) {
  const char* text = std::getenv(variable);
  wordexp_t words{};
  if (wordexp(text != nullptr ? text : "", &words, WRDE_NOCMD) != 0)
    throw Unavailable(fmt::format("{} is not a program with arguments", variable),
                      "close its quotes, and quote any of | & ; < > ( ) { }");
  std::vector<Command> commands;
  if (words.we_wordc > 0) commands.emplace_back(words.we_wordv, words.we_wordv + words.we_wordc);
  for (std::size_t i = 0; words.we_wordc == 0 && i < programs.size(); ++i)
    commands.push_back({programs[i]});
  wordfree(&words);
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
                                                       SharedLibrary::Stay stay,
                                                       const std::function<void()>& checkpoint) {
  const TemporaryFolder folder;
  const std::filesystem::path library = folder.path() / "functions.so";
  if (std::optional<std::string> failure =
          compile_in(folder.path(), command, flags, files, library, checkpoint))
    return *failure;
  if (std::optional<SharedLibrary> loaded = SharedLibrary::open(library.string(), stay))
    return *loaded;
  return "cannot load what it built: " + SharedLibrary::failure();
}

}  // namespace volute
