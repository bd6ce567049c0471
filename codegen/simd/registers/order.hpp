#pragma once

#include <vector>

#include "codegen/simd/code.hpp"

namespace volute {

/// Drops what no store needs, and orders the rest so that few values are alive at once. C compilers
/// keep much of the order that they are given, and allocate registers for it.
///
/// It goes depth first from each store, which loads late and finishes one half of a recursive
/// codelet before it starts the other. Whatever then needs no more registers, such as a store or
/// the second output of a butterfly, is done at once. Loads from a memory stay before stores to it.
/// With `loads_first` all of them come first, in the order of the accesses.
BasicBlock order_instructions(const BasicBlock& block, const std::vector<Pointer>& pointers,
                              bool loads_first);

}  // namespace volute
