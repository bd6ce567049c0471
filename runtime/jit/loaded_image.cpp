#include "runtime/jit/loaded_image.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <system_error>

#include "os/memory.hpp"

namespace volute::jit {
namespace {

void require_protection(std::byte* memory, std::size_t bytes, os::Access access) {
  if (const std::error_code refusal = os::protect(memory, bytes, access))
    throw std::system_error(refusal, "cannot protect machine code");
}

void tell_perf(const std::vector<Symbol>& symbols, const std::byte* code) {
  const char* const wanted = std::getenv("VOLUTE_PERF_MAP");
  if (wanted == nullptr || std::strcmp(wanted, "1") != 0) return;
  for (const auto& [name, start, bytes] : symbols) os::name_for_profiler(code + start, bytes, name);
}

}  // namespace

bool allows_machine_code() {
  return !os::protect(os::map_pages(1, os::Access::ReadWrite).get(), 1, os::Access::ReadExecute);
}

LoadedImage::LoadedImage(const Image& image)
    : entry_points_(image.entry_points), fill_(image.fill), pool_(image.kept_buffers) {
  const std::size_t bytes = image.zeroed_bytes + image.constant_bytes + image.code.size();
  memory_ = os::map_pages(bytes, os::Access::ReadWrite);
  if (!pool_.empty()) *reinterpret_cast<Pool**>(memory_.get()) = &pool_;
  std::byte* const constants = memory_.get() + image.zeroed_bytes;
  code_ = constants + image.constant_bytes;
  const auto services = service_addresses();
  std::ranges::copy(image.constants, constants);
  std::ranges::copy(std::as_bytes(std::span(services)), constants);
  std::ranges::copy(image.code, code_);
  require_protection(constants, image.constant_bytes, os::Access::Read);
  require_protection(code_, image.code.size(), os::Access::ReadExecute);
  tell_perf(image.symbols, code_);
}

LoadedImage::~LoadedImage() {
  for (void* const buffer : pool_) std::free(buffer);
}

void LoadedImage::reserve_scratch(Size bytes) {
  if (pool_.empty()) return;
  pool_.front() = std::malloc(bytes);
  if (pool_.front() == nullptr) throw std::bad_alloc();
}

void LoadedImage::fill_tables() {
  if (fill_ && reinterpret_cast<int (*)()>(code_ + *fill_)() != 0) throw std::bad_alloc();
}

}  // namespace volute::jit
