#pragma once

#include <span>

#include "formula/error.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/spl/specification/arrays.hpp"

namespace volute {

/// Calls `use` with the pointers of a generated function as separate arguments.
template <class Use, class... Taken>
auto spread(std::span<void* const> pointers, Use use, Taken... taken) {
  constexpr Size most = 2 * (max_inputs + 1) + max_run_time_diagonals;
  if constexpr (sizeof...(taken) == 0) {
    ensure(pointers.size() >= 2 && count_of(pointers) <= most,
           "a function has arrays on both sides");
    return spread(pointers, use, pointers[0], pointers[1]);
  } else {
    if constexpr (sizeof...(taken) < most) {
      if (sizeof...(taken) < pointers.size())
        return spread(pointers, use, taken..., pointers[sizeof...(taken)]);
    }
    return use(taken...);
  }
}

}  // namespace volute
