// What machine code calls outside itself. None of it throws, since nothing can unwind that code.
#pragma once

#include <array>

#include "codegen/jit/image.hpp"

namespace volute::jit {

/// In the order of Service.
std::array<void*, service_count> service_addresses();

}  // namespace volute::jit
