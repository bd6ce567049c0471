#pragma once

#include <cstdint>
#include <string_view>

namespace volute {

/// A hash that is the same on every machine: FNV-1a, with its high bits folded into the weak low
/// ones.
constexpr std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001B3U;
  return hash ^ hash >> 32U;
}

}  // namespace volute
