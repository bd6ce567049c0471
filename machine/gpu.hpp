// What CUDA code may count on: the limits that all GPUs from compute capability 8.0 on share.
#pragma once

#include "formula/number/integers.hpp"

namespace volute {

struct Gpu {
  static constexpr Size warp = 32;
  /// Global memory moves in sectors, and a request pays for each line that it touches.
  static constexpr Size sector_bytes = 32;
  static constexpr Size line_bytes = 128;
  /// Shared memory serves one word from each of its banks at a time.
  static constexpr Size banks = 32;
  static constexpr Size word_bytes = 4;
  /// The most shared memory of a block, and how much of it a kernel gets without asking.
  static constexpr Size shared_bytes = Size{96} << 10;
  static constexpr Size plain_shared_bytes = Size{48} << 10;
  /// The registers of a block, and the most of one thread.
  static constexpr Size block_registers = 65536;
  static constexpr Size thread_registers = 255;
};

}  // namespace volute
