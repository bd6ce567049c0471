#include "bundle/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "bundle/files.hpp"
#include "formula/error.hpp"

namespace volute {
namespace {

/// Whether Volute wrote the file, under this name and for this library. Only the start of its first
/// line counts, which no release may change.
bool belongs_to(const std::string& library, const std::filesystem::path& file) {
  std::string signature = signature_of(library, file.filename().string()),
              start(signature.find(',') + 1, ' ');
  std::ifstream(file, std::ios::binary).read(start.data(), count_of(start));
  return signature.starts_with(start);
}

}  // namespace

FolderChanges update_folder(const std::filesystem::path& folder, const std::string& library,
                            const std::vector<File>& files) {
  std::error_code ignored;
  const auto text_of = [&](const std::string& name, std::size_t limit) {
    return std::filesystem::is_regular_file(folder / name, ignored)
               ? read_file(folder / name, limit)
               : "";
  };
  FolderChanges changes;
  std::vector<File> changed;
  std::set<std::string> names;
  for (const File& file : files) {
    names.insert(file.name);
    const std::string old = text_of(file.name, file.text.size());
    if (old == file.text) continue;
    if (!old.empty() && !belongs_to(library, folder / file.name)) {
      throw BadInput(fmt::format("{} is there already, and is no part of the library {}",
                                 (folder / file.name).string(), library),
                     "give the library a folder of its own with -o, or remove that file");
    }
    changed.push_back(file);
    changes.written.push_back(file.name);
  }

  const Uninterruptible whole;
  if (!changed.empty()) write_files(folder, changed);
  for (const std::filesystem::directory_entry& entry :
       std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    if (!names.contains(name) && entry.is_regular_file(ignored) &&
        belongs_to(library, entry.path()))
      changes.removed.push_back(name);
  }
  std::sort(changes.removed.begin(), changes.removed.end());
  for (const std::string& name : changes.removed) std::filesystem::remove(folder / name, ignored);
  return changes;
}

}  // namespace volute
