#include "libgen/folder.hpp"

#include <algorithm>
#include <set>

#include "driver/ownership.hpp"
#include "formula/text/read_file.hpp"
#include "formula/text/vocabulary.hpp"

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
  std::set<std::string> names;
  for (const File& file : files) names.insert(file.name);
  const auto outdated_files = [&] {
    std::vector<std::string> all;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
      const std::string name = entry.path().filename().string();
      if (!names.contains(name) && owner.owns(entry.path())) all.push_back(name);
    }
    std::ranges::sort(all);
    return all;
  };

  FolderChanges changes;
  std::vector<File> changed;
  const std::vector<std::string> outdated = outdated_files();
  for (const File& file : files) {
    if (text_of(file.name, file.text.size()) == file.text) continue;
    // On Windows and macOS, a name that has only changed its case is that of the old file.
    const auto is_renamed = [&](const std::string& old) {
      return lower_case(old) == lower_case(file.name) &&
             std::filesystem::equivalent(folder / old, folder / file.name, ignored);
    };
    if (std::ranges::none_of(outdated, is_renamed))
      owner.require_replaceable(
          folder / file.name, "give the library a folder of its own with -o, or remove that file");
    changed.push_back(file);
    changes.written.push_back(file.name);
  }

  const Uninterruptible whole;
  remove_abandoned_folders(folder);
  if (!changed.empty()) write_files(folder, changed);
  changes.removed = outdated_files();
  for (const std::string& name : changes.removed) std::filesystem::remove(folder / name, ignored);
  return changes;
}

}  // namespace volute
