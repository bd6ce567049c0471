// Pages of memory, and what may be done with them.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <system_error>

namespace volute::os {

enum class Access { None, Read, ReadWrite, ReadExecute };

std::size_t page_bytes();

/// Zeroed pages, which go back to the system with the last copy. Writable ones are expected to be
/// written soon. Throws std::bad_alloc.
std::shared_ptr<std::byte> map_pages(std::size_t bytes, Access access);

/// Gives the reason if the system refuses, and throws std::bad_alloc. Instructions that become
/// executable are fetched anew.
std::error_code protect(std::byte* pages, std::size_t bytes, Access access);

/// Tells Linux's perf what some machine code is called. Elsewhere it does nothing.
void name_for_profiler(const std::byte* code, std::size_t bytes, const std::string& name);

}  // namespace volute::os
