// New search points from old ones: the steps of the evolutionary and the local searches.
#pragma once

#include "search/space/space.hpp"
#include "search/strategies/codelets.hpp"

namespace volute {

class Breeder {
 public:
  /// With `codelets`, most codelets that are grown anew are their best ones, and not random.
  Breeder(const Problem& problem, Space& space, Dice& dice, CodeletSearch* codelets)
      : problem_(problem), space_(space), dice_(dice), codelets_(codelets) {}

  /// Regrows a subtree, swaps two for the same formula, copies one over the other, or changes the
  /// schedule.
  SearchPoint mutation(const SearchPoint& point);

  /// The first search point with one subtree, or the schedule, of the second.
  SearchPoint crossover(const SearchPoint& first, const SearchPoint& second);

 private:
  Ruletree regrown(const Ruletree& tree);

  const Problem& problem_;
  Space& space_;
  Dice& dice_;
  CodeletSearch* codelets_;
};

}  // namespace volute
