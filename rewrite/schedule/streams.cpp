// The order of the loops in a stage that transposes, such as the digit reversal of an FFT.
//
// Loops that step to the next cache line on one side of such a stage leap on the other, so only one
// side can be a stream that the hardware prefetches. That is the side along which the vectors lie,
// because a trip takes the least from each of its rows there. The other side gets runs of a few
// lines, which spreads its leaps over several cache sets.

#include <algorithm>

#include "rewrite/passes.hpp"
#include "rewrite/schedule/parallel_dims.hpp"

namespace volute {
namespace {

constexpr Size usual_short_run_bytes = 4 * Caches::line_bytes;

using Side = std::vector<Access> LoopNest::*;

/// Builds a new order from the innermost loop outwards.
class Reordering {
 public:
  explicit Reordering(LoopNest& nest) : nest_(nest), unplaced_(count_of(nest.loops)) {}

  /// Places the loops, or their lower digits, that walk through the first so many reals of a side.
  void follow(Side side, Size reals) {
    while (unplaced_ > 0) {
      const auto advance = [&](const Loop& loop) {
        return common_stride(nest_.*side, loop.variable) * loop.step;
      };
      const Loop next = std::ranges::min(std::span(nest_.loops).first(unplaced_), {}, advance);
      if (advance(next) >= reals) return;
      Size trips = ceil_div(reals, advance(next));
      while (trips < next.trips() && next.trips() % trips != 0) ++trips;
      if (trips < next.trips() && !next.overlaps()) {
        nest_ = refine(nest_, {Refinement::Kind::Split, next.variable, trips * next.step}).front();
        ++unplaced_;
      }
      const auto place = std::ranges::find(nest_.loops, next.variable, &Loop::variable);
      std::rotate(place, place + 1, nest_.loops.begin() + unplaced_--);
    }
  }

 private:
  LoopNest& nest_;
  /// The loops from this one on have their places.
  Size unplaced_;
};

/// The least stride of the accesses, and the variable that has it.
std::pair<Size, Variable> shortest_stride(const LoopNest& nest, Side side) {
  std::vector<std::pair<Size, Variable>> strides;
  strides.reserve(nest.loops.size());
  for (const Loop& loop : nest.loops)
    strides.emplace_back(common_stride(nest.*side, loop.variable), loop.variable);
  return std::ranges::min(strides);
}

void stream(LoopNest& nest, Size long_run, Size short_run) {
  if (nest.loops.size() < 2) return;
  const auto [read, reader] = shortest_stride(nest, &LoopNest::gather);
  const auto [written, writer] = shortest_stride(nest, &LoopNest::scatter);
  if (read == 0 || written == 0 || reader == writer) return;
  Side streamed = &LoopNest::gather, other = &LoopNest::scatter;
  if (written < read) std::swap(streamed, other);
  Reordering order(nest);
  order.follow(other, short_run);
  order.follow(streamed, long_run);
}

}  // namespace

void stream_transposes(Program& program, const Target& target) {
  if (target.is_gpu()) return;
  const Size real = bytes_of(target.precision), page = target.machine->caches.page_bytes;
  for (Stage* stage : stages_of(program.steps)) {
    if (!stage->schedule.has(Parameter::Streamed)) continue;
    const Size short_run = stage->schedule.amount(Parameter::Streamed, usual_short_run_bytes);
    for (LoopNest& nest : stage->nests) stream(nest, page / real, short_run / real);
  }
}

}  // namespace volute
