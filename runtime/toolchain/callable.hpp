#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formula/number/integers.hpp"
#include "runtime/toolchain/shared_library.hpp"

namespace volute {

/// The entry points of a generated function, for either precision and any number of pointers.
class Callable {
 public:
  /// Gives the address of a name in the code, and keeps that loaded for as long as it exists.
  using Symbols = std::function<void*(const std::string&)>;

  Callable() = default;
  Callable(Symbols symbols, std::string name)
      : symbols_(std::move(symbols)), name_(std::move(name)) {}
  Callable(const SharedLibrary& library, std::string name)
      : Callable([library](const std::string& each) { return &library.variable<char>(each); },
                 std::move(name)) {}

  /// NAME, with the pointers in the order of its parameters.
  [[nodiscard]] int operator()(const std::vector<void*>& pointers) const;
  [[nodiscard]] int init() const;
  /// A function that calls NAME_work so many times, with nothing between the calls.
  [[nodiscard]] std::function<void(Size)> repeated_work(const std::vector<void*>& pointers,
                                                        void* work) const;

  /// The same for NAME, which finds its own scratch.
  [[nodiscard]] std::function<void(Size)> repeated(const std::vector<void*>& pointers) const;

  /// For a GPU: NAME on the default stream, and NAME_host.
  [[nodiscard]] int launch(const std::vector<void*>& pointers, Size batch) const;
  [[nodiscard]] int through_host(const std::vector<void*>& pointers, Size batch) const;

  [[nodiscard]] const Symbols& symbols() const { return symbols_; }
  /// NAME with this ending.
  template <class Signature>
  [[nodiscard]] Signature* entry_point(std::string_view ending = "") const {
    return reinterpret_cast<Signature*>(symbols_(name_ + std::string(ending)));
  }

 private:
  Symbols symbols_;
  std::string name_;
};

}  // namespace volute
