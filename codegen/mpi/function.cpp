#include "codegen/mpi/function.hpp"

#include <algorithm>

namespace volute {

Size DistributedFunction::table_bytes() const {
  Size total = 0;
  for (const Function& kernel : kernels) total += kernel.table_bytes();
  return total;
}

Size DistributedFunction::work_bytes() const {
  constexpr Size cache_line = 64;
  const auto in_whole_lines = [](Size bytes) { return ceil_div(bytes, cache_line) * cache_line; };
  Size most = 0;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const LocalStep& step = distribution.steps[i];
    Size bytes = in_whole_lines(kernels[i].work_bytes());
    for (const Size number : step.arrays) {
      const DistributedArray& array = distribution.arrays[number];
      bytes += in_whole_lines(array.values() / distribution.lines_of(step) * step.lines *
                              parts_of(array.domain) * bytes_of(precision()));
    }
    most = std::max(most, bytes);
  }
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
