// Random search points, with no help from the model: the baseline for the other strategies.

#include "search/strategies/strategies.hpp"

namespace volute {

void strategies::random(Trials& trials) {
  constexpr std::size_t batch = 16;
  // After so many batches with no new code, the space is as good as exhausted.
  constexpr int most_stale_batches = 50;
  for (int stale = 0; stale < most_stale_batches && trials.goes_on(); ++stale) {
    const std::size_t known = trials.history().size();
    std::vector<SearchPoint> points;
    while (points.size() < batch) points.push_back(trials.space().random_point(trials.dice()));
    trials.try_out(points);
    if (trials.history().size() > known) stale = -1;
  }
}

}  // namespace volute
