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

/// The root of the mean squared relative error, within the series.
double relative_error(const std::vector<Series>& all, const Profile& profile);

/// The same by cross-validation: each series is predicted by a fit to all the others.
double held_out_error(const std::vector<Series>& all, const Profile& prior);

}  // namespace volute
