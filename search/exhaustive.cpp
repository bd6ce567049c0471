// Every design of the space, if the budget has room for them all.

#include <fmt/format.h>

#include <utility>

#include "formula/error.hpp"
#include "formula/print.hpp"
#include "search/strategies.hpp"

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
  std::vector<Design> designs;
  trials.space().for_each([&](const Design& design) {
    designs.push_back(design);
    if (designs.size() == batch) trials.try_out(std::exchange(designs, {}));
    return trials.goes_on();
  });
  trials.try_out(designs);
}

}  // namespace volute
