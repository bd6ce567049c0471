// Machine code in this process's memory. No page is ever writable and executable at once.
#pragma once

#include <memory>

#include "codegen/jit/image.hpp"
#include "runtime/jit/services.hpp"

namespace volute::jit {

/// Whether the system lets a process run memory that it has written.
bool allows_machine_code();

/// All of its memory goes with it.
class LoadedImage {
 public:
  /// Throws std::bad_alloc, or std::system_error if the system does not allow it. With
  /// VOLUTE_PERF_MAP=1 in the environment, it adds its symbols to the file in which perf looks.
  explicit LoadedImage(const Image& image);
  LoadedImage(const LoadedImage&) = delete;
  LoadedImage& operator=(const LoadedImage&) = delete;
  ~LoadedImage();

  /// This comes before any call of an entry point. Throws std::bad_alloc.
  void fill_tables();
  /// Gets the scratch for one call at a time now, so that such a call cannot fail. Throws
  /// std::bad_alloc.
  void reserve_scratch(Size bytes);
  [[nodiscard]] void* entry_point(const std::string& name) const {
    return code_ + entry_points_.at(name);
  }

 private:
  std::map<std::string, Size> entry_points_;
  std::optional<Size> fill_;
  Pool pool_;
  std::shared_ptr<std::byte> memory_;
  std::byte* code_;
};

}  // namespace volute::jit
