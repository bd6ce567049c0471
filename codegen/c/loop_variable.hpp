#pragma once

#include <fmt/format.h>

#include <string>

#include "rewrite/sigma/loops.hpp"

namespace volute {

/// The C declaration of a loop's variable, from the counter of its trips.
inline std::string declare_variable(const Loop& loop) {
  const Variable v = loop.variable;
  const std::string value =
      loop.step == 1 ? fmt::format("n{}", v) : fmt::format("{}*n{}", loop.step, v);
  if (!loop.overlaps()) return fmt::format("const ptrdiff_t i{} = {};", v, value);
  return fmt::format("const ptrdiff_t i{0} = n{0} < {1} ? {2} : {3};", v, loop.trips() - 1, value,
                     loop.extent - loop.step);
}

}  // namespace volute
