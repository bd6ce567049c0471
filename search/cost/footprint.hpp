#pragma once

#include "codegen/simd/code.hpp"

namespace volute {

/// The cache lines and the pages that one iteration of a routine touches, apart from its tables.
struct Footprint {
  double bytes = 0;
  /// The bytes that come along in lines whose rest is not used soon.
  double wasted = 0;
  /// The part of both that is in cold arguments.
  double cold_bytes = 0;
  /// The part of the bytes that it writes without having read them.
  double fresh_bytes = 0;
  /// How many times it goes on to another page of a cold argument.
  double rows = 0;
  Size pages = 0;
  /// The lines that fall into a set of the first-level cache that is full, and those among them of
  /// which the next iteration needs the rest.
  double conflicts = 0;
  double partial_conflicts = 0;
  /// Those that fall into a set that is half full, and into a full one of the second level.
  double crowded_lines = 0;
  double second_level_conflicts = 0;
};

Footprint footprint_of(const Routine& routine, const Target& target);

}  // namespace volute
