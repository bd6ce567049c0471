// The mapping of loops to vector lanes.
//
// Any loop of a loop nest can run in the lanes, because code generation can put any vector
// together. What differs is the price: an access along the lanes is one instruction, one across
// them takes a transposition in registers, and any other goes by element. So each loop nest takes
// the cheapest of its loops, at the cheapest width, and none falls back to scalar code.
#pragma once

#include <vector>

#include "machine/isa.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

/// Roughly the instructions that a loop nest will execute, once it is mapped.
double estimate_work(const LoopNest& nest, Schedule schedule, const Target& target);

/// The order in which `width` consecutive complex values come out when their real parts are
/// separated from the imaginary ones without crossing a block.
std::vector<Size> deinterleaved_order(Size width, const Target& target);

}  // namespace volute
