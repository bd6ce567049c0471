// The shared memory of a block: which buffers take turns in a slab, and where the threads wait
// for one another.
#pragma once

#include <limits>
#include <map>

#include "machine/gpu.hpp"
#include "rewrite/sigma/grid.hpp"
#include "rewrite/sigma/lifetimes.hpp"

namespace volute {

/// What a block's buffers may take, so that there is room to pad them.
constexpr Size unpadded_shared_bytes = Gpu::shared_bytes / 8 * 7;

struct SharedBuffer {
  /// The accesses of one task.
  struct Use {
    const Task* task;
    std::vector<Transfer>* transfers;
  };

  std::vector<Region*> regions;
  std::vector<Use> uses;
  /// Stage s loads at the time 2s and stores at 2s + 1, if its threads can hold all its values in
  /// between. Otherwise it does both at both times.
  Lifetime lifetime{std::numeric_limits<Size>::max(), -1};

  /// The reals of one unit.
  [[nodiscard]] Size length() const;
  /// 2 if some access takes a pair, which no gap may part or misalign.
  [[nodiscard]] Size element() const;
  /// Whether it is the input or the output of a device function.
  [[nodiscard]] bool is_callers() const { return regions.front()->buffer <= Program::output; }
};

std::map<BufferId, SharedBuffer> shared_buffers(Launch& launch);

/// Gives each shared buffer its place, and gives the reals that they take together. A program's
/// input and output, if they are shared, both start at 0; where their lifetimes forbid that, it
/// gives nothing.
std::optional<Size> lay_out_shared(Launch& launch);

/// Puts a barrier before each stage that has to see, or must not disturb, the work of an earlier
/// one.
void place_barriers(Launch& launch, bool in_place);

}  // namespace volute
