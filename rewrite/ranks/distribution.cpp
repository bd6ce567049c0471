#include "rewrite/ranks/distribution.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <numeric>

#include "formula/text/print.hpp"

namespace volute {

Size DistributedArray::values() const {
  return std::accumulate(extents.begin(), extents.end(), Size{1}, std::multiplies<>());
}

Size Distribution::lines_of(const LocalStep& step) const {
  const DistributedArray& array = arrays[step.arrays.front()];
  Size lines = array.values();
  for (Size axis = step.first_axis; axis <= step.last_axis; ++axis) lines /= array.extents[axis];
  return lines;
}

std::string to_string(const DistributedArray& array, Decomposition decomposition) {
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < array.extents.size(); ++axis) {
    const Split split = array.splits[axis];
    parts.push_back(fmt::format("{}{}", array.extents[axis],
                                split == Split::Whole                  ? ""
                                : decomposition == Decomposition::Slab ? "/P"
                                : split == Split::Rows                 ? "/R"
                                                                       : "/C"));
  }
  return fmt::format("{} {} values", fmt::join(parts, " by "), name_of(array.domain));
}

std::string to_string(const Distribution& distribution) {
  const auto array = [&](Size number) {
    return to_string(distribution.arrays[number], distribution.decomposition);
  };
  std::string text = fmt::format("start with {}\n", array(0));
  auto exchange = distribution.exchanges.begin();
  for (Size done = 0;; ++done) {
    if (exchange != distribution.exchanges.end() && exchange->after == done)
      text += fmt::format("exchange, for {}\n", array(exchange++->to));
    if (done == count_of(distribution.steps)) return text;
    const LocalStep& step = distribution.steps[done];
    text += fmt::format("along {}, tile by tile: {}\n",
                        step.first_axis == step.last_axis
                            ? fmt::format("dimension {}", step.first_axis)
                            : fmt::format("dimensions {} and {}", step.first_axis, step.last_axis),
                        brief(step.kernel, 200));
  }
}

}  // namespace volute
