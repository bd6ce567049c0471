#include "runtime/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>
#include <utility>

#include "formula/error.hpp"
#include "formula/text/read_file.hpp"

namespace volute {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

Unavailable unwritable(const fs::path& path, const std::error_code& reason) {
  return {fmt::format("cannot write to {}: {}", path.string(), reason.message()),
          "name a folder that you may write to and that has room; TMPDIR sets the one for "
          "temporary files"};
}

/// A file or a folder that is open for reading.
class Descriptor {
 public:
  explicit Descriptor(const fs::path& path, int flags = 0)
      : number_(open(path.c_str(), O_RDONLY | O_CLOEXEC | flags)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }
  int release() { return std::exchange(number_, -1); }

  /// Waits for the exclusive lock, which ends with the process at the latest.
  [[nodiscard]] bool lock() const {
    while (flock(number_, LOCK_EX) != 0) {
      if (errno != EINTR) return false;
    }
    return true;
  }

 private:
  int number_;
};

constexpr std::string_view folder_pattern = ".volute-temp-XXXXXX";

/// By its name, and by holding nothing but what TemporaryFolder puts there.
bool is_temporary_folder(const fs::path& path) {
  const std::string name = path.filename().string();
  if (name.size() != folder_pattern.size() ||
      !name.starts_with(folder_pattern.substr(0, folder_pattern.find('X'))))
    return false;
  std::error_code error;
  fs::directory_iterator entry(path, error);
  while (!error && entry != fs::directory_iterator() && entry->path().filename() == "files")
    entry.increment(error);
  return !error && entry == fs::directory_iterator();
}

fs::path system_temporary_folder() {
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

}  // namespace

TemporaryFolder::TemporaryFolder() : TemporaryFolder(system_temporary_folder()) {}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  remove_abandoned_folders(parent);
  // Until a folder is locked, another process may take it for an abandoned one.
  while (lock_ < 0) {
    std::string name = (fs::absolute(parent) / folder_pattern).string();
    if (mkdtemp(name.data()) == nullptr) throw unwritable(parent, last_error());
    Descriptor folder(name);
    if (!folder.is_open() && errno != ENOENT) throw unwritable(parent, last_error());
    // Where the file system has no locks, no process can get one to remove the folder either.
    if (!folder.is_open() || (folder.lock() && access(name.c_str(), F_OK) != 0)) continue;
    // The files go one level down, since update_file() locks the folder of its file.
    path_ = fs::path(name) / "files";
    if (mkdir(path_.c_str(), S_IRWXU) != 0) throw unwritable(parent, last_error());
    lock_ = folder.release();
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_.parent_path(), ignored);
  close(lock_);
}

void remove_abandoned_folders(const fs::path& parent) {
  std::error_code error, ignored;
  for (fs::directory_iterator entry(parent, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (!is_temporary_folder(entry->path())) continue;
    const Descriptor folder(entry->path(), O_DIRECTORY | O_NOFOLLOW);
    struct stat facts {};
    if (!folder.is_open() || fstat(folder.number(), &facts) != 0 || facts.st_uid != geteuid())
      continue;
    if (flock(folder.number(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry->path(), ignored);
  }
}

void require_writable(const fs::path& folder) {
  std::error_code error;
  fs::path existing = fs::absolute(folder, error);
  while (!fs::exists(existing, error) && existing.has_relative_path())
    existing = existing.parent_path();
  if (!fs::is_directory(existing, error))
    throw unwritable(folder, std::make_error_code(std::errc::not_a_directory));
  if (access(existing.c_str(), W_OK) != 0) throw unwritable(folder, last_error());
}

void write_files(const fs::path& folder, const std::vector<File>& files) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw unwritable(folder, error);

  // Everything that can be expected to fail happens before the first file is replaced.
  const TemporaryFolder staging(folder);
  for (const File& file : files) {
    if (fs::is_directory(folder / file.name, error)) {
      throw unwritable(folder / file.name, std::make_error_code(std::errc::is_a_directory));
    }
    std::ofstream stream(staging.path() / file.name, std::ios::binary);
    stream << file.text;
    stream.close();
    if (!stream || fsync(Descriptor(staging.path() / file.name).number()) != 0)
      throw unwritable(folder / file.name, last_error());
    if (const fs::file_status old = fs::status(folder / file.name, error); fs::exists(old))
      fs::permissions(staging.path() / file.name, old.permissions(), error);
  }
  for (const File& file : files) {
    fs::rename(staging.path() / file.name, folder / file.name, error);
    if (error) throw unwritable(folder / file.name, error);
  }
}

void update_file(const fs::path& path,
                 const std::function<std::string(const std::string&)>& change) {
  std::error_code error;
  const fs::path file = fs::weakly_canonical(fs::absolute(path), error),
                 folder = file.parent_path();
  if (!error) fs::create_directories(folder, error);
  if (error) throw unwritable(path, error);

  // The folder is locked, because the file itself is replaced.
  const Descriptor lock(folder);
  if (!lock.is_open() || !lock.lock()) throw unwritable(folder, last_error());
  remove_abandoned_folders(folder);
  const bool exists = fs::exists(file, error);
  const std::string before = exists ? read_file(file) : "", after = change(before);
  if (after == before) return;
  if (exists && access(file.c_str(), W_OK) != 0) throw unwritable(file, last_error());
  write_files(folder, {{file.filename().string(), after}});
}

}  // namespace volute
