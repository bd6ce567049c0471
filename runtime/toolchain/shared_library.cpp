#include "runtime/toolchain/shared_library.hpp"

#include "formula/error.hpp"

namespace volute {

std::optional<SharedLibrary> SharedLibrary::open(const std::string& file, os::Stay stay) {
  os::Library library = os::load_library(file, stay);
  if (!library) return std::nullopt;
  return SharedLibrary(std::move(library));
}

std::optional<SharedLibrary> SharedLibrary::find(const std::string& name,
                                                 const std::vector<std::string>& versions,
                                                 const std::string& folder) {
  const std::string start = folder.empty() ? "" : folder + '/';
  for (const std::string& version : versions) {
    for (const std::string& file : os::library_files(name, version)) {
      if (auto library = open(start + file, os::Stay::ForGood)) return library;
    }
  }
  return std::nullopt;
}

void* SharedLibrary::symbol(const std::string& name) const {
  void* address = os::find_symbol(library_, name);
  ensure(address != nullptr, "a loaded library has the function " + name);
  return address;
}

void require_libraries(std::string_view what) {
  if (os::can_load_libraries()) return;
  throw Unavailable(
      "this volute is linked statically, so it cannot load " + std::string(what),
      "'volute verify --jit' needs no library; for the rest, build Volute from source");
}

}  // namespace volute
