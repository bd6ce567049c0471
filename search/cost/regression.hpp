// Fits the weights of the cost model to measured costs.
#pragma once

#include <vector>

#include "search/cost/model.hpp"

namespace volute {

struct Observation {
  Workload workload;
  double cost;
};

/// Candidates for one problem. Only their ratios matter, so each series may have its own unit.
using Series = std::vector<Observation>;

/// The positive weights with the least squared relative error. They are drawn towards `prior`,
/// so that one about which the series say little stays where it was.
Profile fit(const std::vector<Series>& all, const Profile& prior);

/// How many independent ratios the series hold: in each, one observation only sets the unit.
Size count_ratios(const std::vector<Series>& all);

/// For each series, a fit to all the others.
std::vector<Profile> held_out_fits(const std::vector<Series>& all, const Profile& prior);

/// How well each series is predicted with the weights at the same place.
struct Accuracy {
  /// The root of the mean squared relative error.
  double error;
  /// The part of all pairs in a series that are put in the right order. Pairs whose costs differ by
  /// less than a timing's noise do not count.
  double ordered_pairs;
  /// How much more than the best the predicted best costs, in the geometric mean over the series.
  double regret;
};

Accuracy accuracy_of(const std::vector<Series>& all, const std::vector<Profile>& profiles);

}  // namespace volute
