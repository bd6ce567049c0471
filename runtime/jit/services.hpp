// What machine code calls outside itself. None of it throws, since nothing can unwind that code.
#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "codegen/jit/image.hpp"

namespace volute::jit {

/// The slots for buffers that are kept between calls. They are on the heap, because a leak checker
/// does not look for pointers in an image's pages.
using Pool = std::vector<std::atomic<void*>>;

/// In the order of Service.
std::array<void*, service_count> service_addresses();

}  // namespace volute::jit
