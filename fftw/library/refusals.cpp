#include "fftw/library/refusals.hpp"

#include <fftw3.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "formula/spl/specification/arrays.hpp"

namespace volute::fftw {
namespace {

/// The places of a side, as the fewest dimensions, the shortest stride first.
std::vector<Dimension> places_of(std::span<const volute_dim> dims, int side) {
  std::vector<Dimension> all, joined;
  for (const volute_dim& dim : dims) {
    if (dim.n > 1) all.push_back({dim.n, dim.strides[side]});
  }
  std::ranges::sort(
      all, {}, [](const Dimension& each) { return std::pair(std::abs(each.stride), each.extent); });
  for (const Dimension& each : all) {
    if (!joined.empty() && each.stride == joined.back().extent * joined.back().stride) {
      joined.back().extent *= each.extent;
    } else {
      joined.push_back(each);
    }
  }
  return joined;
}

}  // namespace

bool fftw_refuses(const volute_problem& problem, unsigned flags) {
  const std::span dims(problem.dims, problem.count);
  const bool several_axes = problem.count - problem.loops > 1;
  if (!problem.in_place)
    return dims.back().kind == VOLUTE_C2R && several_axes && (flags & FFTW_PRESERVE_INPUT) != 0;
  if (dims.back().kind >= VOLUTE_R2C) return false;
  return places_of(dims, 0) != places_of(dims, 1);
}

}  // namespace volute::fftw
