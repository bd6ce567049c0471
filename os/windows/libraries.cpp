#include "os/libraries.hpp"

#include <filesystem>

#include "os/windows/win32.hpp"

namespace volute::os {

bool can_load_libraries() { return true; }

Library load_library(const std::string& file, Stay stay) {
  // A library that is given with its folder finds those that it needs there.
  std::filesystem::path path = file;
  const bool is_placed = path.has_parent_path();
  if (is_placed) path = std::filesystem::absolute(path).make_preferred();
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, nullptr);
  HMODULE module =
      LoadLibraryExW(path.c_str(), nullptr, is_placed ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
  if (module == nullptr) return nullptr;
  return {module, [stay](HMODULE loaded) {
            if (stay == Stay::WhileUsed) FreeLibrary(loaded);
          }};
}

std::string load_failure() { return error_unless(false).message(); }

void* find_symbol(const Library& library, const std::string& name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library.get()), name.c_str()));
}

// As libtool, Intel and CMake name them.
std::vector<std::string> library_files(const std::string& name, const std::string& version) {
  if (version.empty()) return {name + ".dll"};
  return {"lib" + name + '-' + version + ".dll", name + '.' + version + ".dll", name + ".dll"};
}

}  // namespace volute::os
