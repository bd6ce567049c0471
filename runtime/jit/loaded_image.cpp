#include "runtime/jit/loaded_image.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <system_error>

namespace volute::jit {
namespace {

std::byte* map_writable(std::size_t bytes) {
  // The pages are about to be written, and come cheaper at once. But that holds up every thread
  // that needs memory, so it is not for large tables.
  const int at_once = bytes <= std::size_t{16} << 20 ? MAP_POPULATE : 0;
  void* const memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | at_once, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(memory);
}

/// Gives 0, or the reason why the system refuses.
int protect(std::byte* memory, std::size_t bytes, int access) {
  return mprotect(memory, bytes, access) == 0 ? 0 : errno;
}

void require_protection(std::byte* memory, std::size_t bytes, int access) {
  const int refusal = protect(memory, bytes, access);
  if (refusal == ENOMEM) throw std::bad_alloc();
  if (refusal != 0) throw std::system_error(refusal, std::generic_category(), "mprotect");
}

/// perf fixes the name and the format: tools/perf/Documentation/jit-interface.txt in Linux.
void tell_perf(const std::vector<Symbol>& symbols, const std::byte* code) {
  const char* const wanted = std::getenv("VOLUTE_PERF_MAP");
  if (wanted == nullptr || std::strcmp(wanted, "1") != 0) return;
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  const int file =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return;
  for (const auto& [name, start, bytes] : symbols)
    dprintf(file, "%" PRIxPTR " %" PRIx64 " %s\n", reinterpret_cast<std::uintptr_t>(code + start),
            bytes, name.c_str());
  close(file);
}

}  // namespace

bool allows_machine_code() {
  std::byte* const page = map_writable(1);
  const int refusal = protect(page, 1, PROT_READ | PROT_EXEC);
  munmap(page, 1);
  if (refusal == ENOMEM) throw std::bad_alloc();
  return refusal == 0;
}

void LoadedImage::Unmap::operator()(std::byte* memory) const { munmap(memory, bytes); }

LoadedImage::LoadedImage(const Image& image)
    : entry_points_(image.entry_points), fill_(image.fill), pool_(image.kept_buffers) {
  const std::size_t bytes = image.zeroed_bytes + image.constant_bytes + image.code.size();
  memory_ = {map_writable(bytes), {bytes}};
  if (!pool_.empty()) *reinterpret_cast<Pool**>(memory_.get()) = &pool_;
  std::byte* const constants = memory_.get() + image.zeroed_bytes;
  code_ = constants + image.constant_bytes;
  const auto services = service_addresses();
  std::ranges::copy(image.constants, constants);
  std::ranges::copy(std::as_bytes(std::span(services)), constants);
  std::ranges::copy(image.code, code_);
  require_protection(constants, image.constant_bytes, PROT_READ);
  require_protection(code_, image.code.size(), PROT_READ | PROT_EXEC);
  __builtin___clear_cache(reinterpret_cast<char*>(code_),
                          reinterpret_cast<char*>(code_ + image.code.size()));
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
