// Which values of a block are live at once.
#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "codegen/simd/code.hpp"

namespace volute {

/// Few instructions have more operands or users than this holds in place.
using Nodes = boost::container::small_vector<Node, 4>;

/// For each instruction, the places of those that use it, the last first.
std::vector<Nodes> users_in(const BasicBlock& block);

/// Numbers from 0 on, of which those that come back are used again.
class SlotPool {
 public:
  int take() {
    if (free_.empty()) return count_++;
    const int slot = free_.back();
    free_.pop_back();
    return slot;
  }
  void give_back(int slot) { free_.push_back(slot); }
  [[nodiscard]] int count() const { return count_; }

 private:
  std::vector<int> free_;
  int count_ = 0;
};

/// A place for each value of a block, which another takes after its last use.
struct Slots {
  /// For each instruction; 0 if it has no result.
  std::vector<int> of;
  /// The most values that are live at once.
  int count = 0;
};

Slots assign_slots(const BasicBlock& block);

/// The lanes of the widest register that the block uses.
Size widest_lanes(const BasicBlock& block, const Target& target);

/// The bytes of that register.
Size slot_bytes(const BasicBlock& block, const Target& target);

}  // namespace volute
