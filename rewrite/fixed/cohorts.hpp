// One access of a loop nest runs the same instructions in all iterations, so all the reals that it
// reaches need one exponent. A cohort is a set of reals that accesses tie together in that way.
#pragma once

#include <map>
#include <vector>

#include "rewrite/sigma/loops.hpp"

namespace volute {

struct Cohorts {
  /// All of the input is one, and all of the output.
  static constexpr int input = 0, output = 1, none = -1;

  struct OfNest {
    /// One for each access.
    std::vector<int> gather;
    std::vector<int> scatter;
  };

  std::map<const LoopNest*, OfNest> of;
  /// For each cohort: the most times that one of its reals is read.
  std::vector<int> readings;
};

/// For a program without outer loops. It goes through every real of every buffer.
Cohorts cohorts_of(const Program& program);

}  // namespace volute
