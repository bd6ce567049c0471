#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/files.hpp"

namespace volute {

struct FolderChanges {
  std::vector<std::string> written;
  std::vector<std::string> removed;
};

/// Brings a library's folder up to date: it writes the files that differ, all or none, and removes
/// those that an earlier run wrote and that are no longer needed. Throws BadInput rather than
/// replace a file that Volute did not write.
FolderChanges update_folder(const std::filesystem::path& folder, const std::string& library,
                            const std::vector<File>& files);

}  // namespace volute
