#pragma once

#include <filesystem>
#include <string>

namespace volute {

/// Throws BadInput if the file cannot be read. It stops soon after `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit = std::string::npos);

}  // namespace volute
