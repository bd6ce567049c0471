// Runs a compiler on files in a temporary folder.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "codegen/c/emit_c.hpp"
#include "runtime/files.hpp"
#include "runtime/toolchain/process.hpp"
#include "runtime/toolchain/shared_library.hpp"

namespace volute {

/// The one that an environment variable holds, split as a shell splits it, or else these programs.
std::vector<Command> commands_in(const char* variable, const std::vector<std::string>& programs);

/// Appends a function's header and its source, if it has one.
void add_files(const Sources& function, std::vector<File>& files);

/// Writes the files into the folder, and compiles the first into
/// `product`. Gives what went wrong, if anything does.
std::optional<std::string> compile_in(const std::filesystem::path& folder, const Command& command,
                                      const std::vector<std::string>& flags,
                                      const std::vector<File>& files,
                                      const std::filesystem::path& product,
                                      const std::function<void()>& checkpoint = {});

/// The same for a library, which it loads.
std::variant<SharedLibrary, std::string> build_library(
    const Command& command, const std::vector<std::string>& flags, const std::vector<File>& files,
    os::Stay stay = os::Stay::WhileUsed, const std::function<void()>& checkpoint = {});

}  // namespace volute
