#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "runtime/interruption.hpp"

namespace volute {

/// A private folder that is removed with all that it holds. It is locked while it lives, so that
/// the next one in the same place can remove it if its process was killed. Throws Unavailable if it
/// cannot be made.
class TemporaryFolder {
 public:
  /// In the system's place for temporary files.
  TemporaryFolder();
  explicit TemporaryFolder(const std::filesystem::path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  Uninterruptible uninterruptible_;
  std::filesystem::path path_;
  os::FolderLock lock_;
};

/// Removes the temporary folders that killed processes have left in this one.
void remove_abandoned_folders(const std::filesystem::path& parent);

/// Throws Unavailable unless the folder can be written to, or made.
void require_writable(const std::filesystem::path& folder);

struct File {
  std::string name;
  std::string text;
};

/// Writes all files into the folder, which is made if need be, or throws Unavailable and changes
/// none of them.
void write_files(const std::filesystem::path& folder, const std::vector<File>& files);

/// Replaces a file by what `change` makes of its text, which is empty if there is no such file. A
/// reader sees the old text or the new one, and another process that updates it waits its turn.
void update_file(const std::filesystem::path& path,
                 const std::function<std::string(const std::string&)>& change);

}  // namespace volute
