// NAME_many is a loop over a batch whose count and spacings are parameters. It is cut into tiles of
// a few transforms, each of which is an ordinary batch with one open spacing. What is left over,
// and any other spacing, goes one transform at a time.
#include "driver/many.hpp"

#include <algorithm>
#include <bit>

#include "rewrite/passes.hpp"
#include "search/strategies/ranking.hpp"

namespace volute {
namespace {

/// A tile has to be predicted so much faster for each transform, since it makes the code longer.
constexpr double clear_gain = 0.9;

double cycles_of_each(const Code& code, const Problem& problem) {
  return predicted_cycles(workload_of(code), problem.profile) /
         static_cast<double>(code.input().transforms());
}

/// A tile for an open spacing, if that beats `single` and stays in the cache. It has the ruletree
/// for a long batch, and few transforms if each needs a pointer of its own: those that fill its
/// lanes.
std::optional<Code> tile_code(const Problem& one, const Schedule& schedule, const Code& single,
                              OpenSpacing open, DagCache& dags) {
  const Target& target = one.target;
  const Size room = target.machine->caches.first_level_bytes / 2 / one.transform_bytes();
  // In fixed point, a tile with a ruletree of its own would give other bits.
  if (one.objective != Objective::Time || target.lanes() == 1 || room < target.lanes() ||
      target.is_fixed_point())
    return std::nullopt;

  Problem batch = one;
  DataLayout& layout = batch.specification.layout;
  layout.batch = static_cast<Size>(std::bit_floor(static_cast<std::size_t>(room)));
  batch.arrays = arrays_for(one.specification.formula, layout, open);
  batch.arrays.in.open = batch.arrays.out.open = OpenSpacing::None;
  const Ruletree tree = with_schedule(Ranking(batch, dags).favourite().tree(), schedule);
  const Program program = to_loops(tree->expansion, batch.arrays, target);

  Size fewest = open == OpenSpacing::Stride ? target.lanes() : 2;
  for (const Stage* stage : stages_of(program.steps)) {
    for (const LoopNest& nest : stage->nests) fewest = std::max(fewest, count_of(nest.lanes));
  }
  layout.batch = fewest;
  Code code = implement(tree, arrays_for(one.specification.formula, layout, open), target, dags,
                        one.checkpoint);
  if (cycles_of_each(code, one) >= clear_gain * cycles_of_each(single, one)) return std::nullopt;
  return code;
}

}  // namespace

std::vector<std::optional<Code>> many_code(const Problem& whole, const Ruletree& tree,
                                           const Schedule& schedule, DagCache& dags) {
  const auto& [formula, norm, layout] = whole.specification;
  DataLayout plain = layout;
  plain.batch = 1;
  plain.in = plain.out = {};
  Problem one = whole;
  one.target.threads = 1;
  one.specification.layout = plain;
  const bool is_own = layout.transforms() == 1 && layout.in.stride == PerDimension(1) &&
                      layout.out.stride == PerDimension(1) && whole.target.threads == 1 &&
                      whole.arrays.computed.empty();
  std::vector<std::optional<Code>> all;
  for (const OpenSpacing open : {OpenSpacing::Distance, OpenSpacing::Stride}) {
    const bool strided = open == OpenSpacing::Stride;
    Code single = implement(tree, arrays_for(formula, plain, strided ? open : OpenSpacing::None),
                            one.target, dags, one.checkpoint);
    if (std::optional<Code> tile = tile_code(one, schedule, single, open, dags))
      all.push_back(std::move(tile));
    all.push_back(is_own && !strided ? std::nullopt : std::optional(std::move(single)));
  }
  // NAME_many computes the diagonals once, before all tiles.
  for (std::optional<Code>& tile : all) {
    if (tile) tile->computed.clear();
  }
  return all;
}

}  // namespace volute
