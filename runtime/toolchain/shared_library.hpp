#pragma once

#include <memory>
#include <optional>
#include <string>

namespace volute {

/// A library that stays loaded for as long as a copy of this exists.
class SharedLibrary {
 public:
  enum class Stay { WhileUsed, ForGood };

  /// Nothing if it cannot be loaded; failure() then says why.
  static std::optional<SharedLibrary> open(const std::string& file, Stay stay = Stay::WhileUsed);
  static std::string failure();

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
  explicit SharedLibrary(void* handle);
  [[nodiscard]] void* symbol(const std::string& name) const;

  std::shared_ptr<void> handle_;
};

/// Whether the C library, or another that this program has loaded, defines the name.
bool is_system_symbol(const std::string& name);

}  // namespace volute
