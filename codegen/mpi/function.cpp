#include "codegen/mpi/function.hpp"

#include <algorithm>

namespace volute {

Size DistributedFunction::table_bytes() const {
  Size total = 0;
  for (const Function& kernel : kernels) total += kernel.table_bytes();
  return total;
}

Size DistributedFunction::room_bytes(std::size_t step) const {
  constexpr Size cache_line = 64;
  const auto padded = [](Size bytes) { return ceil_div(bytes, cache_line) * cache_line; };
  const LocalStep& own = distribution.steps[step];
  Size bytes = padded(kernels[step].work_bytes());
  for (const Size number : own.arrays) {
    const DistributedArray& array = distribution.arrays[number];
    bytes += padded(array.values() / distribution.lines_of(own) * own.lines *
                    parts_of(array.domain) * bytes_of(precision()));
  }
  return bytes;
}

Size DistributedFunction::work_bytes() const {
  Size most = 0;
  for (std::size_t step = 0; step < kernels.size(); ++step) most = std::max(most, room_bytes(step));
  return threads * most;
}

OperationCount DistributedFunction::operations(std::size_t variant) const {
  OperationCount total;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const LocalStep& step = distribution.steps[i];
    const Size tiles = ceil_div(distribution.lines_of(step), step.lines);
    const OperationCount each = count_operations(kernels[i].variants[variant].code);
    total.add += tiles * each.add;
    total.mul += tiles * each.mul;
    total.fma += tiles * each.fma;
    total.in_vectors += tiles * each.in_vectors;
  }
  return total;
}

}  // namespace volute
