#pragma once

#include <cstdint>
#include <random>

#include "formula/number/integers.hpp"

namespace volute {

/// Random choices that depend on the seed alone, whatever the standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  bool chance(double probability) { return static_cast<double>(below(1000)) < 1000 * probability; }
  template <class Items>
  auto among(const Items& items) {
    return items[below(items.size())];
  }

  /// Each item is as likely as its weight, which is a positive integer.
  template <class Items, class Weight>
  auto among(const Items& items, Weight weight_of) {
    std::size_t total = 0;
    for (const auto& item : items) total += weight_of(item);
    auto item = items.begin();
    for (std::size_t point = below(total); point >= weight_of(*item); ++item)
      point -= weight_of(*item);
    return *item;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace volute
