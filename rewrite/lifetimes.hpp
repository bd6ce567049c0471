#pragma once

#include <vector>

#include "rewrite/loops.hpp"

namespace volute {

/// The first and the last stage, by their place in stages_of(), that need a vector's memory.
struct Lifetime {
  Size first;
  Size last;

  [[nodiscard]] bool empty() const { return first > last; }
  [[nodiscard]] bool meets(const Lifetime& other) const {
    return first <= other.last && other.first <= last;
  }
  [[nodiscard]] bool within(const Lifetime& other) const {
    return first >= other.first && last <= other.last;
  }
};

/// For each vector that is its own home, with all that it hosts. A vector that is used both inside
/// and outside a nest lives through all of the nest.
std::vector<Lifetime> lifetimes_of(const Program& program);

/// Puts each lifetime in turn into the first buffer in which it meets no other, and gives the
/// numbers of each buffer's tenants.
std::vector<std::vector<std::size_t>> share_buffers(const std::vector<Lifetime>& lifetimes);

/// The first stage from which the output's memory is free to hold another vector of this footprint.
Size output_free_from(const Program& program, const std::vector<Lifetime>& lifetimes,
                      Size footprint);

}  // namespace volute
