// What files and folders need beyond std::filesystem.
//
// Only os/ calls the operating system. Each of its headers has one source in posix/, for Linux and
// macOS, and one in windows/. All text is UTF-8.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

namespace volute::os {

/// For temporary files. TMPDIR names it on every system.
std::filesystem::path temporary_files_folder();

/// For what a user's programs keep between runs. Empty if there is none.
std::filesystem::path state_folder();

/// Makes a folder that is this user's alone, with other letters for the six X that end its name.
std::filesystem::path make_private_folder(const std::filesystem::path& pattern,
                                          std::error_code& error);

/// Why this process may not write to the file or into the folder, if that is so.
std::error_code write_refusal(const std::filesystem::path& path);

/// Waits until the file's contents are on the disk.
std::error_code flush_to_disk(const std::filesystem::path& file);

/// Held while a copy of it exists, and until the end of the process at the latest. A folder has one
/// at a time, also within a process.
using FolderLock = std::shared_ptr<void>;

/// Waits for the lock. Empty, with the reason, if the folder is gone or its file system has none.
FolderLock lock_folder(const std::filesystem::path& folder, std::error_code& error);

/// Empty if it is locked already, or a link, or another user's.
FolderLock try_lock_own_folder(const std::filesystem::path& folder);

}  // namespace volute::os
