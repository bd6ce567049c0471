#pragma once

#include <cmath>

#include "search/problem.hpp"

namespace volute {

/// A point of the search space.
struct SearchPoint {
  /// Without the settings that hold for the whole formula.
  Ruletree structure;
  Schedule schedule;

  [[nodiscard]] Ruletree tree() const { return with_schedule(structure, schedule); }
};

/// The search point that a whole ruletree stands for.
SearchPoint point_of(const Ruletree& tree);

/// A search point with what its code shows, without running it.
struct Candidate : SearchPoint {
  /// In the objective's unit; for time, predicted cycles. It is infinite if the tables are past the
  /// limit. A fraction breaks ties between counts in favour of the faster.
  double cost = 0;
  /// What a predicted time is multiplied by, for drawbacks that no clock shows.
  double surcharge = 1;
  /// Whether more than a tenth of its operations are scalar, where the problem wants vectors.
  bool falls_back = false;
  /// Whether it takes more scratch than the manual allows a named transform.
  bool wastes_memory = false;
  /// In fixed point: its error, and what any cost is multiplied by for that.
  RoundingError error{};
  double price_of_noise = 1;
  Size instructions = 0;
  /// Of a GPU's code.
  Size kernels = 0;
  OperationCount operations{};
  Size bytes = 0;
  Workload workload{};
  std::size_t fingerprint = 0;
  /// Its code, for as long as someone keeps that.
  std::weak_ptr<const Code> draft{};

  [[nodiscard]] bool is_feasible() const { return std::isfinite(cost); }
};

Candidate assess(const SearchPoint& point, const Problem& problem, DagCache& dags);
/// The same for a draft that has been made.
Candidate assess(const SearchPoint& point, const Problem& problem,
                 const std::shared_ptr<const Code>& draft);

/// As implement() gives it.
Code code_of(const Candidate& candidate, const Problem& problem, DagCache& dags);

/// Sorts by cost, and keeps the first of those that have the same code.
void sort_and_thin(std::vector<Candidate>& candidates);

}  // namespace volute
