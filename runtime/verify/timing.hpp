#pragma once

#include <functional>
#include <vector>

#include "runtime/toolchain/compiler.hpp"

namespace volute {

/// Runs something so many times.
using Contender = std::function<void(Size)>;

/// Calls NAME_work on these arrays. It runs NAME_init now.
Contender contender_for(const Callable& function, const std::vector<void*>& pointers, void* work);

struct RaceLength {
  /// There are more rounds until so many seconds have passed.
  int least_rounds;
  double seconds;
  /// Long against the clock's own cost, and short against the time between interruptions.
  double round_seconds = 100e-6;
};

/// The seconds that one run of each contender takes.
///
/// A shared core changes its speed by tens of percent from one moment to the next. So the
/// contenders alternate in short rounds, and each one's fastest round counts.
std::vector<double> race(const std::vector<Contender>& contenders, const RaceLength& length);

/// The same for contenders that differ little. A lucky moment would flatter one of them, so each is
/// measured against the others of its round, and its median over the quieter half of the rounds
/// counts. The checkpoint is called between runs, and may throw.
std::vector<double> close_race(const std::vector<Contender>& contenders, const RaceLength& length,
                               const std::function<void()>& checkpoint = {});

/// Seconds since some fixed moment.
double now();

}  // namespace volute
