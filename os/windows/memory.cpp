#include "os/memory.hpp"

#include <array>
#include <new>

#include "os/windows/win32.hpp"

namespace volute::os {
namespace {

DWORD protection_for(Access access) {
  constexpr std::array<DWORD, 4> all{PAGE_NOACCESS, PAGE_READONLY, PAGE_READWRITE,
                                     PAGE_EXECUTE_READ};
  return all.at(static_cast<std::size_t>(access));
}

}  // namespace

std::size_t page_bytes() {
  SYSTEM_INFO facts{};
  GetSystemInfo(&facts);
  return facts.dwPageSize;
}

std::shared_ptr<std::byte> map_pages(std::size_t bytes, Access access) {
  void* const pages =
      VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, protection_for(access));
  if (pages == nullptr) throw std::bad_alloc();
  return {static_cast<std::byte*>(pages),
          [](std::byte* first) { VirtualFree(first, 0, MEM_RELEASE); }};
}

std::error_code protect(std::byte* pages, std::size_t bytes, Access access) {
  DWORD before = 0;
  const std::error_code refusal =
      error_unless(VirtualProtect(pages, bytes, protection_for(access), &before) != 0);
  if (!refusal && access == Access::ReadExecute)
    FlushInstructionCache(GetCurrentProcess(), pages, bytes);
  return refusal;
}

void name_for_profiler(const std::byte* /*code*/, std::size_t /*bytes*/,
                       const std::string& /*name*/) {}

}  // namespace volute::os
