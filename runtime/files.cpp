#include "runtime/files.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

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

/// Windows removes no library that is loaded, so its folder may have to wait until the end.
void tidy_up_at_exit() {
  [[maybe_unused]] static const int once =
      std::atexit([] { remove_abandoned_folders(os::temporary_files_folder()); });
}

}  // namespace

TemporaryFolder::TemporaryFolder() : TemporaryFolder(os::temporary_files_folder()) {}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  remove_abandoned_folders(parent);
  // Until a folder is locked, another process may take it for an abandoned one.
  for (std::error_code error; path_.empty();) {
    const fs::path folder = os::make_private_folder(fs::absolute(parent) / folder_pattern, error);
    if (error) throw unwritable(parent, error);
    // Where the file system has no locks, no process can get one to remove the folder either.
    lock_ = os::lock_folder(folder, error);
    if (!fs::exists(folder, error) && !error) continue;
    // The files go one level down, since update_file() locks the folder of its file.
    fs::create_directory(folder / "files", error);
    if (error) throw unwritable(parent, error);
    path_ = folder / "files";
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code error;
  fs::remove_all(path_.parent_path(), error);
  if (error) tidy_up_at_exit();
}

void remove_abandoned_folders(const fs::path& parent) {
  std::error_code error, ignored;
  for (fs::directory_iterator entry(parent, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (!is_temporary_folder(entry->path())) continue;
    if (const os::FolderLock lock = os::try_lock_own_folder(entry->path()))
      fs::remove_all(entry->path(), ignored);
  }
}

void require_writable(const fs::path& folder) {
  std::error_code error;
  fs::path existing = fs::absolute(folder, error);
  while (!fs::exists(existing, error) && existing.has_relative_path())
    existing = existing.parent_path();
  if (!fs::is_directory(existing, error))
    throw unwritable(folder, std::make_error_code(std::errc::not_a_directory));
  if (const std::error_code refusal = os::write_refusal(existing))
    throw unwritable(folder, refusal);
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
    error = stream ? os::flush_to_disk(staging.path() / file.name) : last_error();
    if (error) throw unwritable(folder / file.name, error);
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
  const os::FolderLock lock = os::lock_folder(folder, error);
  if (error) throw unwritable(folder, error);
  remove_abandoned_folders(folder);
  const bool exists = fs::exists(file, error);
  const std::string before = exists ? read_file(file) : "", after = change(before);
  if (after == before) return;
  if (const std::error_code refusal = os::write_refusal(file); exists && refusal)
    throw unwritable(file, refusal);
  write_files(folder, {{file.filename().string(), after}});
}

}  // namespace volute
