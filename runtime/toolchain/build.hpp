// Runs a compiler on files in a temporary folder.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "codegen/c/emit_c.hpp"
#include "runtime/files.hpp"
#include "runtime/toolchain/shared_library.hpp"

namespace volute {

/// The words of an environment variable; none if it is not set.
std::vector<std::string> command_in(const char* variable);

/// Appends a function's header and its source, if it has one.
void add_files(const Sources& function, std::vector<File>& files);

/// Writes the files into the folder, and compiles the first into
/// `product`. Gives what went wrong, if anything does.
std::optional<std::string> compile_in(const std::filesystem::path& folder,
                                      const std::vector<std::string>& command,
                                      const std::vector<std::string>& flags,
                                      const std::vector<File>& files,
                                      const std::filesystem::path& product);

/// The same for a library, which it loads.
std::variant<SharedLibrary, std::string> build_library(
    const std::vector<std::string>& command, const std::vector<std::string>& flags,
    const std::vector<File>& files, SharedLibrary::Stay stay = SharedLibrary::Stay::WhileUsed);

}  // namespace volute
