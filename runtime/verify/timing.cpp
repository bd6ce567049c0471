#include "runtime/verify/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <map>
#include <new>

namespace volute {
namespace {

double time_of(const Contender& contender, Size times) {
  const double start = now();
  contender(times);
  return now() - start;
}

/// The seconds of one run of each contender, in each round.
std::vector<std::vector<double>> rounds_of(const std::vector<Contender>& contenders,
                                           const RaceLength& length,
                                           const std::function<void()>& checkpoint = {}) {
  const auto [least_rounds, seconds, round_seconds] = length;
  std::vector<Size> times;
  for (const Contender& contender : contenders) {
    if (checkpoint) checkpoint();
    contender(1);
    Size count = 1;
    while (time_of(contender, count) < round_seconds) count *= 2;
    times.push_back(count);
  }
  std::vector<std::vector<double>> rounds;
  for (const double end = now() + seconds; count_of(rounds) < least_rounds || now() < end;) {
    std::vector<double> round;
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      if (checkpoint) checkpoint();
      // One untimed run brings back the tables that the others have pushed out of the cache.
      if (rounds.empty() || rounds.back()[i] < 0.01) contenders[i](1);
      round.push_back(time_of(contenders[i], times[i]) / static_cast<double>(times[i]));
    }
    rounds.push_back(std::move(round));
  }
  return rounds;
}

double geometric_mean(const std::vector<double>& times) {
  double logarithms = 0;
  for (const double time : times) logarithms += std::log(time);
  return std::exp(logarithms / static_cast<double>(times.size()));
}

}  // namespace

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Contender contender_for(const Callable& function, const std::vector<void*>& pointers, void* work) {
  if (function.init() != 0) throw std::bad_alloc();
  return function.repeated_work(pointers, work);
}

std::vector<double> race(const std::vector<Contender>& contenders, const RaceLength& length) {
  std::vector<double> best(contenders.size(), std::numeric_limits<double>::infinity());
  for (const std::vector<double>& round : rounds_of(contenders, length)) {
    for (std::size_t i = 0; i < best.size(); ++i) best[i] = std::min(best[i], round[i]);
  }
  return best;
}

std::vector<double> close_race(const std::vector<Contender>& contenders, const RaceLength& length,
                               const std::function<void()>& checkpoint) {
  std::multimap<double, std::vector<double>> by_mean;
  for (const std::vector<double>& round : rounds_of(contenders, length, checkpoint))
    by_mean.emplace(geometric_mean(round), round);
  by_mean.erase(std::next(by_mean.begin(), count_of(by_mean) / 2 + 1), by_mean.end());
  std::vector<double> times;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    std::vector<double> shares;
    for (const auto& [mean, round] : by_mean) shares.push_back(round[i] / mean);
    std::ranges::sort(shares);
    times.push_back(shares[shares.size() / 2] * by_mean.begin()->first);
  }
  return times;
}

}  // namespace volute
