#include "os/files.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <random>

#include "os/windows/win32.hpp"

namespace volute::os {
namespace {

namespace fs = std::filesystem;

/// A file or a folder, which others may go on using.
Handle open_shared(const fs::path& path, DWORD access, DWORD flags = 0) {
  return owned(CreateFileW(path.c_str(), access,
                           FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                           OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags, nullptr));
}

/// Windows cannot lock a folder. The lock is an event that is named after it, which exists for as
/// long as a process has it open. Empty if there is one already.
FolderLock try_lock(const BY_HANDLE_FILE_INFORMATION& folder) {
  const std::string name = fmt::format("Global\\volute-{:x}-{:x}-{:x}", folder.dwVolumeSerialNumber,
                                       folder.nFileIndexHigh, folder.nFileIndexLow);
  SetLastError(ERROR_SUCCESS);
  HANDLE event = CreateEventA(nullptr, TRUE, FALSE, name.c_str());
  const bool is_new = GetLastError() == ERROR_SUCCESS;
  const Handle lock = owned(event);
  return is_new ? lock : nullptr;
}

}  // namespace

fs::path temporary_files_folder() {
  const char* named = std::getenv("TMPDIR");
  if (named != nullptr && *named != '\0') return named;
  std::wstring folder(MAX_PATH + 1, L'\0');
  folder.resize(GetTempPathW(MAX_PATH + 1, folder.data()));
  return folder;
}

fs::path state_folder() {
  const char* named = std::getenv("LOCALAPPDATA");
  return named != nullptr ? named : "";
}

// A new folder has the access rights of its parent, and each user has a folder for temporary files.
fs::path make_private_folder(const fs::path& pattern, std::error_code& error) {
  const std::string name = pattern.string();
  for (std::random_device dice;;) {
    fs::path folder = fmt::format("{}{:06x}", name.substr(0, name.size() - 6), dice() & 0xFFFFFF);
    error = error_unless(CreateDirectoryW(folder.c_str(), nullptr) != 0);
    if (error.value() != ERROR_ALREADY_EXISTS) return folder;
  }
}

// For a folder, that is the right to add files.
std::error_code write_refusal(const fs::path& path) {
  return error_unless(open_shared(path, FILE_WRITE_DATA) != nullptr);
}

std::error_code flush_to_disk(const fs::path& file) {
  const Handle handle = open_shared(file, GENERIC_WRITE);
  return error_unless(handle && FlushFileBuffers(handle.get()) != 0);
}

FolderLock lock_folder(const fs::path& folder, std::error_code& error) {
  const Handle handle = open_shared(folder, FILE_READ_ATTRIBUTES);
  BY_HANDLE_FILE_INFORMATION facts{};
  error = error_unless(handle && GetFileInformationByHandle(handle.get(), &facts) != 0);
  FolderLock lock;
  while (!error && !(lock = try_lock(facts))) Sleep(1);
  return lock;
}

// Another user's folder is told by the lack of the right to delete it.
FolderLock try_lock_own_folder(const fs::path& folder) {
  const Handle handle =
      open_shared(folder, FILE_READ_ATTRIBUTES | DELETE, FILE_FLAG_OPEN_REPARSE_POINT);
  BY_HANDLE_FILE_INFORMATION facts{};
  if (!handle || GetFileInformationByHandle(handle.get(), &facts) == 0) return nullptr;
  const DWORD kind =
      facts.dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT);
  return kind == FILE_ATTRIBUTE_DIRECTORY ? try_lock(facts) : nullptr;
}

}  // namespace volute::os
