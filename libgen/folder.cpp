#include "libgen/folder.hpp"

#include <algorithm>
#include <set>

#include "driver/ownership.hpp"
#include "formula/text/read_file.hpp"

namespace volute {

FolderChanges update_folder(const std::filesystem::path& folder, const std::string& library,
                            const std::vector<File>& files) {
  const Owner owner{library};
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
    if (text_of(file.name, file.text.size()) == file.text) continue;
    owner.require_replaceable(folder / file.name,
                              "give the library a folder of its own with -o, or remove that file");
    changed.push_back(file);
    changes.written.push_back(file.name);
  }

  const Uninterruptible whole;
  remove_abandoned_folders(folder);
  if (!changed.empty()) write_files(folder, changed);
  for (const std::filesystem::directory_entry& entry :
       std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    if (!names.contains(name) && owner.owns(entry.path())) changes.removed.push_back(name);
  }
  std::ranges::sort(changes.removed);
  for (const std::string& name : changes.removed) std::filesystem::remove(folder / name, ignored);
  return changes;
}

}  // namespace volute
