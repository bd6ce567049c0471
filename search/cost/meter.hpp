// The one interface through which a search learns what candidates cost, whatever the objective.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "search/space/candidate.hpp"

namespace volute {

/// The cost of a candidate that may not win.
constexpr double never = std::numeric_limits<double>::infinity();

struct Reading {
  /// Seconds, operations or bytes.
  double cost;
  /// Why it may not win, if something is wrong with it.
  std::string fault{};
};

class Meter {
 public:
  virtual ~Meter() = default;

  /// Readings of different calls can be compared.
  virtual std::vector<Reading> read(std::span<const Candidate> candidates) = 0;
  /// Reads the finalists of a search side by side, with the care that so many seconds allow.
  virtual std::vector<Reading> confirm(std::span<const Candidate> finalists, double seconds) = 0;
  /// The same for the code in the form in which the user gets it, and about how long it takes to
  /// bring them into that form and check them.
  virtual std::vector<Reading> confirm_as_delivered(std::span<const Candidate> finalists,
                                                    double seconds) {
    return confirm(finalists, seconds);
  }
  [[nodiscard]] virtual double seconds_to_deliver(std::span<const Candidate> /*finalists*/) const {
    return 0;
  }
  /// The compiler that those readings hold for, if they depend on one.
  [[nodiscard]] virtual std::string compiler() const = 0;
};

/// Takes the cost that the code shows: a count, or the model's cycles.
class Counter final : public Meter {
 public:
  std::vector<Reading> read(std::span<const Candidate> candidates) override {
    std::vector<Reading> readings;
    for (const Candidate& candidate : candidates) readings.push_back({candidate.cost});
    return readings;
  }
  std::vector<Reading> confirm(std::span<const Candidate> finalists, double /*seconds*/) override {
    return read(finalists);
  }
  [[nodiscard]] std::string compiler() const override { return ""; }
};

}  // namespace volute
