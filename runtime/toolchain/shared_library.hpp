#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "os/libraries.hpp"

namespace volute {

/// A library that stays loaded for as long as a copy of this exists.
class SharedLibrary {
 public:
  /// Nothing if it cannot be loaded; os::load_failure() then says why.
  static std::optional<SharedLibrary> open(const std::string& file,
                                           os::Stay stay = os::Stay::WhileUsed);
  /// The first of those versions that loads, from the folder if one is given. It stays for good.
  static std::optional<SharedLibrary> find(const std::string& name,
                                           const std::vector<std::string>& versions,
                                           const std::string& folder = {});

  template <class Function>
  [[nodiscard]] Function* function(const std::string& name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

  /// For a function whose parameters have exactly the types of these arguments.
  template <class Result, class... Arguments>
  Result call(const std::string& name, Arguments... arguments) const {
    return function<Result(Arguments...)>(name)(arguments...);
  }

  template <class Value>
  [[nodiscard]] Value& variable(const std::string& name) const {
    return *static_cast<Value*>(symbol(name));
  }

 private:
  explicit SharedLibrary(os::Library library) : library_(std::move(library)) {}
  [[nodiscard]] void* symbol(const std::string& name) const;

  os::Library library_;
};

/// Throws Unavailable, which names what was wanted, if this program can load no library at all.
void require_libraries(std::string_view what);

}  // namespace volute
