// Every search point of the space, if the budget has room for them all.

#include <fmt/format.h>

#include <utility>

#include "formula/error.hpp"
#include "formula/text/print.hpp"
#include "search/strategies/strategies.hpp"

namespace volute {

void strategies::exhaustive(Trials& trials) {
  const double count = trials.space().count();
  if (count > trials.room()) {
    throw BadInput(fmt::format("{} has {} ruletrees, and the budget has room for about {:.0f}",
                               brief(trials.problem().formula), count_text(count),
                               std::max(0.0, trials.room())),
                   "raise --budget or --evaluations, or use --search dp or evolve");
  }
  constexpr std::size_t batch = 256;
  std::vector<SearchPoint> points;
  trials.space().for_each([&](const SearchPoint& point) {
    points.push_back(point);
    if (points.size() == batch) trials.try_out(std::exchange(points, {}));
    return trials.goes_on();
  });
  trials.try_out(points);
}

}  // namespace volute
