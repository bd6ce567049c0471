// From a request to a ruletree: by replay, from an earlier search or wisdom, or by search.
#pragma once

#include "driver/options.hpp"

namespace volute {

/// Throws BadInput unless the options name one instruction set and a valid number of threads.
Target target_of(const Options& options);

/// The same for the variant that this processor picks.
Target target_on_host(Options options);

/// The table's, and the identities of the file that the options name.
RuleSet rules_of(const Options& options);

/// For MPI. Throws BadInput for a request that is not valid.
Distribution distribution_for(const Formula& formula, const Options& options);

/// Reads the files that the options name. Throws BadInput for a request that is not valid.
Problem problem_for(const Formula& formula, const Options& options);

Ruletree choose_ruletree(const Problem& problem, const Options& options, DagCache& dags);

/// Searches with each strategy in turn, each on the whole budget. The final of each has the winners
/// before it as rivals, after the wisdom's entries, so the last winner is the best. The wisdom gets
/// every improvement.
std::vector<SearchResult> run_searches(const Problem& problem,
                                       const std::vector<Strategy>& strategies,
                                       const Options& options, DagCache& dags);

/// Without what the options say that goes without saying.
Specification specification_of(const Formula& formula, const Options& options);

}  // namespace volute
