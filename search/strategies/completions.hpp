// One good guess for every breakdown, which the rough estimates behind the shortlist may have
// wronged.
#pragma once

#include <vector>

#include "search/strategies/trials.hpp"

namespace volute {

/// Each breakdown into loops twice: with a codelet for each child that can be one, and with each
/// child's best tree in its context. Fewer if the budget runs out.
std::vector<Ruletree> completions(Trials& trials, const Formula& formula, const Context& context,
                                  Schedule schedule);

/// A mutation that keeps a search point plausible: one of its nodes outside the codelets takes
/// another breakdown, with subtrees that the point or the donor has, or else from the shortlist.
SearchPoint rebuilt(Trials& trials, const SearchPoint& point, const SearchPoint& donor);

}  // namespace volute
