// Runs a statement tree, one thread after the other. Memory holds each element as a double, and the
// floats of 16 bits as signed integers.
#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "codegen/ir/statement.hpp"

namespace volute::ir {

/// An integer, or an array. An array that is passed twice is one memory.
using Input = std::variant<Size, std::vector<double>*>;

/// A store by a processor's thread that runs beside others.
struct Write {
  /// The number of the loop that they divide, among all that have run, and the trip of that loop.
  Size round;
  Size share;
  const double* array;
  Size place;
};

/// Calls an entry point, where the machine has this variant at best, and gives its result.
///
/// Fresh memory holds NaNs. It throws std::logic_error for an access outside an array, a store
/// through a pointer to constants, a misaligned pair, an int that overflows, and a race: two
/// threads that reach one element with no barrier between them, if either writes.
Size interpret(const Module& module, const std::string& entry_point,
               const std::vector<Input>& arguments, std::size_t variant = 0,
               const std::function<void(const Write&)>& observer = {});

}  // namespace volute::ir
