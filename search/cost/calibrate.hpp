// Measures this machine for the cost model.
#pragma once

#include <functional>

#include "search/cost/regression.hpp"

namespace volute {

struct Calibration {
  Profile profile;
  Size measurements;
  /// How well the model predicts them: with the built-in weights, and for each formula with weights
  /// that were fitted to the other formulas alone.
  Accuracy before;
  Accuracy after;
  std::string compiler{};
};

/// Fits the weights to a series of timings for each of several formulas. Throws Unavailable if they
/// are too few to fit the weights and to check them.
Calibration calibration_from(const std::vector<Series>& all);

/// Times varied code for codelets and memory patterns, and fits the weights to it. `progress` gets
/// the measurements so far and the seconds left. Throws Unavailable if this machine cannot time
/// code, or not enough of it within the budget.
Calibration calibrate(const Isa& isa, double budget_seconds, std::uint64_t seed,
                      const std::function<void(Size, double)>& progress);

}  // namespace volute
