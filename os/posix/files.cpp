#include "os/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace volute::os {
namespace {

namespace fs = std::filesystem;

std::error_code error_unless(bool success) {
  return success ? std::error_code() : std::error_code(errno, std::generic_category());
}

/// Empty if it cannot be opened.
std::shared_ptr<int> open_for_reading(const fs::path& path, int flags = 0) {
  const int number = open(path.c_str(), O_RDONLY | O_CLOEXEC | flags);
  if (number < 0) return nullptr;
  return {new int(number), [](const int* descriptor) {
            close(*descriptor);
            delete descriptor;
          }};
}

}  // namespace

fs::path temporary_files_folder() {
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

fs::path state_folder() {
  const char *state = std::getenv("XDG_STATE_HOME"), *home = std::getenv("HOME");
  if (state != nullptr && *state == '/') return state;
  return home != nullptr && *home == '/' ? fs::path(home) / ".local/state" : "";
}

fs::path make_private_folder(const fs::path& pattern, std::error_code& error) {
  std::string name = pattern.string();
  error = error_unless(mkdtemp(name.data()) != nullptr);
  return name;
}

std::error_code write_refusal(const fs::path& path) {
  return error_unless(access(path.c_str(), W_OK) == 0);
}

std::error_code flush_to_disk(const fs::path& file) {
  const std::shared_ptr<int> descriptor = open_for_reading(file);
  return error_unless(descriptor && fsync(*descriptor) == 0);
}

FolderLock lock_folder(const fs::path& folder, std::error_code& error) {
  const std::shared_ptr<int> descriptor = open_for_reading(folder);
  do {
    error = error_unless(descriptor && flock(*descriptor, LOCK_EX) == 0);
  } while (descriptor && error == std::errc::interrupted);
  return error ? nullptr : descriptor;
}

FolderLock try_lock_own_folder(const fs::path& folder) {
  const std::shared_ptr<int> descriptor = open_for_reading(folder, O_DIRECTORY | O_NOFOLLOW);
  struct stat facts {};
  const bool is_own = descriptor && fstat(*descriptor, &facts) == 0 && facts.st_uid == geteuid();
  return is_own && flock(*descriptor, LOCK_EX | LOCK_NB) == 0 ? descriptor : nullptr;
}

}  // namespace volute::os
