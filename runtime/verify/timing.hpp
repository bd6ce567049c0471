#pragma once

#include <functional>
#include <vector>

#include "runtime/toolchain/compiler.hpp"

namespace volute {

/// Runs something so many times.
using Contender = std::function<void(Size)>;

/// Calls NAME_work on these arrays. It runs NAME_init now.
Contender contender_for(const Callable& function, const std::vector<void*>& pointers, void* work);

/// The seconds that one run of each contender takes.
///
/// A shared core changes its speed by tens of percent from one moment to the next. So the
/// contenders alternate in short rounds, and each one's fastest round counts. There are at least
/// `least_rounds`, and more until `seconds` have passed.
std::vector<double> race(const std::vector<Contender>& contenders, int least_rounds,
                         double seconds);

/// The same for contenders that differ little. A lucky moment would flatter one of them, so each is
/// measured against the others of its round, and its median over the quieter half of the rounds
/// counts.
std::vector<double> close_race(const std::vector<Contender>& contenders, int least_rounds,
                               double seconds);

/// Seconds since some fixed moment.
double now();

}  // namespace volute
