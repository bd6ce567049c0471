#include "os/memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <new>

namespace volute::os {
namespace {

int protection_for(Access access) {
  constexpr std::array all{PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE, PROT_READ | PROT_EXEC};
  return all.at(static_cast<std::size_t>(access));
}

}  // namespace

std::size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

std::shared_ptr<std::byte> map_pages(std::size_t bytes, Access access) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS;
#ifdef MAP_POPULATE
  // Pages come cheaper at once. But that holds up every thread that needs memory, so it is not for
  // many of them.
  if (access == Access::ReadWrite && bytes <= std::size_t{16} << 20) flags |= MAP_POPULATE;
#endif
  void* const pages = mmap(nullptr, bytes, protection_for(access), flags, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<std::byte*>(pages), [bytes](std::byte* first) { munmap(first, bytes); }};
}

std::error_code protect(std::byte* pages, std::size_t bytes, Access access) {
  const int refusal = mprotect(pages, bytes, protection_for(access)) == 0 ? 0 : errno;
  if (refusal == ENOMEM) throw std::bad_alloc();
  if (refusal == 0 && access == Access::ReadExecute)
    __builtin___clear_cache(reinterpret_cast<char*>(pages), reinterpret_cast<char*>(pages + bytes));
  return {refusal, std::generic_category()};
}

// perf fixes the name and the format: tools/perf/Documentation/jit-interface.txt in Linux.
void name_for_profiler(const std::byte* code, std::size_t bytes, const std::string& name) {
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  const int file =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return;
  dprintf(file, "%" PRIxPTR " %zx %s\n", reinterpret_cast<std::uintptr_t>(code), bytes,
          name.c_str());
  close(file);
}

}  // namespace volute::os
