#include "os/libraries.hpp"

#include <dlfcn.h>

namespace volute::os {

bool can_load_libraries() { return VOLUTE_STATIC == 0; }

Library load_library([[maybe_unused]] const std::string& file, [[maybe_unused]] Stay stay) {
#if VOLUTE_STATIC
  return nullptr;
#else
  void* const handle =
      dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | (stay == Stay::ForGood ? RTLD_NODELETE : 0));
  return handle != nullptr ? Library(handle, dlclose) : nullptr;
#endif
}

std::string load_failure() {
  const char* reason = can_load_libraries() ? dlerror() : "this volute is linked statically";
  return reason != nullptr ? reason : "unknown reason";
}

void* find_symbol(const Library& library, const std::string& name) {
  return dlsym(library.get(), name.c_str());
}

std::vector<std::string> library_files(const std::string& name, const std::string& version) {
  const std::string number = version.empty() ? "" : '.' + version;
#ifdef __APPLE__
  return {"lib" + name + number + ".dylib"};
#else
  return {"lib" + name + ".so" + number};
#endif
}

}  // namespace volute::os
