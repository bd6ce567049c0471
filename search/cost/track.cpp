#include "search/cost/track.hpp"

namespace volute {
namespace {

/// About a fifth of a page, and odd, so that the first 64 tracks all differ.
constexpr Size lines_between_tracks = 13;

/// Room for so many bytes, from the start of a page on.
HostArray pages_for(Size bytes) {
  return {ceil_div(bytes, 8), Precision::F64, Placement::AfterGuard};
}

}  // namespace

Track::Track(const Problem& problem, const std::vector<Real>& input, Size number)
    : problem_(problem),
      input_(input),
      buffers_(problem.arrays, problem.target.precision),
      stagger_bytes_(number * lines_between_tracks * Caches::line_bytes),
      work_(pages_for(stagger_bytes_)) {
  buffers_.assign_input(input_);
}

std::vector<double> Track::race(std::span<const Runner* const> field, const RaceLength& length) {
  for (const Runner* runner : field) {
    if (runner->work_bytes <= work_bytes_) continue;
    work_bytes_ = runner->work_bytes;
    work_ = pages_for(stagger_bytes_ + work_bytes_);
  }
  void* const work = static_cast<std::byte*>(work_.data()) + stagger_bytes_;
  std::vector<Contender> contenders;
  contenders.reserve(field.size());
  for (const Runner* runner : field)
    contenders.push_back(contender_for(runner->function, buffers_.pointers(), work));
  if (problem_.arrays.in_place) buffers_.assign_input(input_);
  return close_race(contenders, length, problem_.checkpoint.action);
}

}  // namespace volute
