#pragma once

#include <cstddef>
#include <functional>

namespace volute {

/// Calls `body` with each number below `count`, on all cores, unless an outer call has them. If
/// calls throw, no more begin, and the exception of the lowest number goes on.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace volute
