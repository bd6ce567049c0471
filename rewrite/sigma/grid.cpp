#include "rewrite/sigma/grid.hpp"

namespace volute {
namespace {

void collect_launches(const std::vector<GridStep>& steps, Size count,
                      std::vector<CountedLaunch>& launches) {
  for (const GridStep& step : steps) {
    if (const auto* again = std::get_if<Relaunch>(&step.value)) {
      collect_launches(again->body, count * again->count, launches);
    } else {
      launches.push_back({&std::get<Launch>(step.value), count});
    }
  }
}

}  // namespace

Size Task::slots() const {
  Size total = 1;
  for (const Loop& thread_loop : thread_loops) total *= thread_loop.extent;
  return total;
}

Size Launch::parts() const {
  Size total = 1;
  for (const Size extent : digits) total *= extent;
  return total;
}

void for_each_launch(std::vector<GridStep>& steps, const std::function<void(Launch&)>& visit) {
  for (GridStep& step : steps) {
    if (auto* again = std::get_if<Relaunch>(&step.value)) {
      for_each_launch(again->body, visit);
    } else {
      visit(std::get<Launch>(step.value));
    }
  }
}

std::vector<CountedLaunch> launches_of(const Grid& grid) {
  std::vector<CountedLaunch> launches;
  collect_launches(grid.steps, 1, launches);
  return launches;
}

}  // namespace volute
