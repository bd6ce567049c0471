// Registers for a codelet, by Belady's rule: the value whose next use is the furthest away makes
// room. The instructions keep their order.
//
// A load waits until its value is needed, unless a store comes first. A value in memory that is not
// worth a register is read there by its user, where an encoding allows that.
#pragma once

#include <functional>

#include "codegen/jit/selection.hpp"

namespace volute::jit {

/// An operation, and where it accesses memory if it does.
struct Step {
  VectorOperation operation;
  std::optional<Home> home{};
};

struct Allocation {
  /// Loads into registers that the codelet has to spare, which can go before the loop around it.
  std::vector<Step> hoisted;
  std::vector<Step> steps;
  Size spill_bytes = 0;
};

/// `may_hoist` says for a pointer to constants whether a load through it can go before a loop.
Allocation allocate_vectors(const Selection& selection,
                            const std::function<bool(int pointer)>& may_hoist);

}  // namespace volute::jit
