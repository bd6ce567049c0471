#include "runtime/toolchain/shared_library.hpp"

#include <dlfcn.h>

#include "formula/error.hpp"

namespace volute {

SharedLibrary::SharedLibrary(void* handle) : handle_(handle, dlclose) {}

std::optional<SharedLibrary> SharedLibrary::open(const std::string& file, Stay stay) {
  void* handle =
      dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | (stay == Stay::ForGood ? RTLD_NODELETE : 0));
  if (handle == nullptr) return std::nullopt;
  return SharedLibrary(handle);
}

std::string SharedLibrary::failure() {
  const char* reason = dlerror();
  return reason != nullptr ? reason : "unknown reason";
}

void* SharedLibrary::symbol(const std::string& name) const {
  void* address = dlsym(handle_.get(), name.c_str());
  ensure(address != nullptr, "a loaded library has the function " + name);
  return address;
}

bool is_system_symbol(const std::string& name) {
  return dlsym(RTLD_DEFAULT, name.c_str()) != nullptr;
}

}  // namespace volute
