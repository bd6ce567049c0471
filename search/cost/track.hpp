#pragma once

#include <span>

#include "runtime/verify/host_array.hpp"
#include "runtime/verify/timing.hpp"
#include "search/problem.hpp"

namespace volute {

/// A candidate's code, loaded.
struct Runner {
  Callable function;
  Size work_bytes;
};

/// One placement of the arrays and the scratch. All runners of a race share it, so that none is
/// favoured by where its data lies.
///
/// Addresses that agree in their low bits compete for cache sets and stall each other's loads, so
/// another placement changes the order of close rivals by a few percent.
class Track {
 public:
  /// Tracks of different numbers have their scratch at different places in a page. The problem and
  /// the input must outlive it.
  Track(const Problem& problem, const std::vector<Real>& input, Size number);

  /// The seconds of one run of each, from a close race.
  std::vector<double> race(std::span<const Runner* const> field, const RaceLength& length);

 private:
  const Problem& problem_;
  const std::vector<Real>& input_;
  CallBuffers buffers_;
  Size stagger_bytes_;
  Size work_bytes_ = 0;
  HostArray work_;
};

}  // namespace volute
