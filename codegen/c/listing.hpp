// A block as data for a small interpreter. A compiler that does not optimise gives every value and
// every argument of an intrinsic its own place on the stack, up to megabytes for one codelet. The
// interpreter runs the same instructions, and needs room only for the values that are live.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "codegen/simd/code.hpp"

namespace volute {

struct Listing {
  /// An operation and four operands, as the interpreter's comment describes them.
  std::vector<std::array<Size, 5>> steps;
  /// What the steps read at place 0: constants, and the lanes that permutations take.
  std::vector<double> data;
  /// How many values the interpreter needs room for, and the lanes of each.
  Size slots = 0;
  Size lanes = 0;
};

/// Whether an unoptimised build has to run the routine from its listing.
bool needs_listing(const Routine& routine, const Target& target);

/// `locate` gives the number of an address's place, from 1 on, and the offset from there.
Listing listing_of(const BasicBlock& block, const Target& target,
                   const std::function<Address(const Address&)>& locate);

/// The C function `volute_run_f32` or `volute_run_f64`.
std::string listing_interpreter(Precision precision);

}  // namespace volute
