#pragma once

#include <functional>
#include <vector>

#include "rewrite/sigma/loops.hpp"

namespace volute {

/// Runs a program in Real, with its lanes, layouts and shared storage as far as they have
/// been decided. Memory that was never written reads as NaN, and an access outside a buffer, or a
/// write to the input, throws std::logic_error.
std::vector<Real> interpret(const Program& program, const std::vector<Real>& input);

struct Write {
  /// How many barriers the threads have passed.
  Size round;
  Size share;
  /// In the output, or in scratch memory.
  bool in_output;
  Size address;
};

/// Lists the writes of a program whose storage has been assigned, and computes nothing.
void for_each_write(const Program& program, const std::function<void(const Write&)>& visit);

}  // namespace volute
