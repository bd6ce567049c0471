// A rule for Make that names the files that a command has read.
#pragma once

#include <filesystem>
#include <vector>

namespace volute::cli {

/// Throws BadInput if the file is there, and is no such rule. An empty path asks for none.
void check_depfile(const std::filesystem::path& file, const std::filesystem::path& target);

void write_depfile(const std::filesystem::path& file, const std::filesystem::path& target,
                   const std::vector<std::filesystem::path>& inputs);

}  // namespace volute::cli
