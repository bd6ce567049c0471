#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "rewrite/passes.hpp"
#include "rewrite/schedule/threads.hpp"
#include "rewrite/sigma/lifetimes.hpp"

namespace volute {
namespace {

/// Whether the loop's variable is the top digit of every access's index in a buffer of this length.
bool selects_block(const Loop& loop, const std::vector<Access>& accesses, Size length) {
  return std::all_of(accesses.begin(), accesses.end(), [&](const Access& access) {
    return !access ||
           (access->stride(loop.variable) * loop.extent == length && !access->hides(loop.variable));
  });
}

/// How far the blocks of a buffer reach in all, or -1 if they cannot be told apart. The caller's
/// arrays may have gaps, so that is not always their length.
Size period_of(const Buffer& buffer) {
  if (!buffer.map) return buffer.length;
  const ArrayMap& map = *buffer.map;
  if (map.variable_stride) return -1;
  if (map.is_dense()) return map.batch.extent * map.reals() / map.arrays();
  return map.batch.extent > 1 ? map.batch.extent * map.batch.stride
                              : map.rows.extent * map.rows.stride;
}

/// In place, a block may be finished before the next is read only if it is the same memory on both
/// sides.
bool blocks_coincide(const Buffer& input, const Buffer& output) {
  const auto in_order = [](const ArrayMap& map) {
    return map.is_dense() || map.batch.extent == 1 ||
           map.batch.stride >= map.rows.extent * map.rows.stride;
  };
  return period_of(input) == period_of(output) && in_order(*input.map) && in_order(*output.map);
}

class DepthFirst {
 public:
  DepthFirst(Program& program, const Target& target)
      : program_(program), target_(target), lifetimes_(lifetimes_of(program)) {}

  /// `lengths` holds how much of each buffer these steps see, and `place` is that of their first
  /// stage. An outer loop is made only if so many threads can share it evenly.
  [[nodiscard]] std::vector<Step> nested(std::vector<Step> steps, const std::vector<Size>& lengths,
                                         Size place, Size threads) {
    const auto will_do = [&](Size blocks) { return blocks > 1 && is_balanced(blocks, threads); };
    std::vector<Step> result;
    for (auto first = steps.begin(); first != steps.end();) {
      Size blocks = blocks_of(*first, lengths);
      auto last = first + 1;
      for (; last != steps.end() && will_do(std::gcd(blocks, blocks_of(*last, lengths))); ++last) {
        blocks = std::gcd(blocks, blocks_of(*last, lengths));
      }
      std::vector<Step> run(std::make_move_iterator(first), std::make_move_iterator(last));
      const Size stages = count_of(stages_of(run));
      const Size count = run.size() > 1 ? trips_for(run, blocks, lengths, threads) : 1;
      if (count > 1) {
        result.push_back({loop_over(std::move(run), count, lengths, place)});
      } else {
        std::move(run.begin(), run.end(), std::back_inserter(result));
      }
      place += stages;
      first = last;
    }
    return result;
  }

 private:
  [[nodiscard]] static std::optional<std::size_t> block_loop(const Stage& stage,
                                                             const LoopNest& nest,
                                                             const std::vector<Size>& lengths) {
    for (std::size_t i = 0; i < nest.loops.size(); ++i) {
      const Loop& loop = nest.loops[i];
      if (!loop.overlaps() && selects_block(loop, nest.gather, lengths[stage.source]) &&
          selects_block(loop, nest.scatter, lengths[stage.target]) &&
          !scales_depend_on(nest, loop.variable)) {
        return i;
      }
    }
    return std::nullopt;
  }

  /// Into how many like and independent blocks a step falls; 1 if it should not be nested.
  [[nodiscard]] Size blocks_of(const Step& step, const std::vector<Size>& lengths) const {
    const auto* stage = std::get_if<Stage>(&step.value);
    if (stage == nullptr || stage->nests.empty()) return 1;
    if (!stage->schedule.has(Choice::DepthFirst) && !stage->schedule.has(Choice::Registers))
      return 1;
    for (const BufferId id : {stage->source, stage->target}) {
      if (program_.buffers[id].layout.kind == Layout::Kind::Planar) return 1;
    }
    Size blocks = 0;
    for (const LoopNest& nest : stage->nests) {
      const std::optional<std::size_t> loop = block_loop(*stage, nest, lengths);
      blocks = loop ? std::gcd(blocks, nest.loops[*loop].trips()) : 1;
    }
    return blocks;
  }

  /// The fewest trips that bring a block into the first-level cache, and that the threads can
  /// share.
  [[nodiscard]] Size trips_for(const std::vector<Step>& run, Size blocks,
                               const std::vector<Size>& lengths, Size threads) const {
    const auto& stage = std::get<Stage>(run.front().value);
    if (stage.schedule.has(Choice::Registers)) return blocks;
    const Size bytes = lengths[stage.target] * bytes_of(target_.precision);
    const Size room = Caches::first_level_bytes / 4;
    if (bytes <= room && threads == 1) return 1;
    for (const Size count : proper_divisors(blocks)) {
      if (bytes / count <= room && is_balanced(count, threads)) return count;
    }
    return blocks;
  }

  OuterLoop loop_over(std::vector<Step> run, Size count, std::vector<Size> lengths, Size place) {
    std::set<BufferId> buffers;
    for (Stage* stage : stages_of(run)) {
      buffers.insert({stage->source, stage->target});
      for (LoopNest& nest : stage->nests) {
        Loop& loop = nest.loops[block_loop(*stage, nest, lengths).value()];
        loop.extent /= count;
        substitute(nest, [&](Variable v) {
          return v == loop.variable ? std::optional(Index::variable(v, loop.extent)) : std::nullopt;
        });
        std::erase_if(nest.loops, [](const Loop& each) { return each.extent == 1; });
      }
    }
    OuterLoop outer_loop{.count = count};
    const Lifetime span{place, place + count_of(run) - 1};
    for (const BufferId id : buffers) {
      lengths[id] /= count;
      if (lifetimes_[program_.home(id)].within(span)) {
        program_.buffers[id].length = lengths[id];
      } else {
        outer_loop.advances.emplace_back(id, Index::variable(0, count) * lengths[id]);
      }
    }
    outer_loop.body = nested(std::move(run), lengths, place, 1);
    return outer_loop;
  }

  Program& program_;
  const Target& target_;
  std::vector<Lifetime> lifetimes_;
};

}  // namespace

void tile_depth_first(Program& program, const Target& target) {
  std::vector<Size> lengths;
  for (const Buffer& buffer : program.buffers) lengths.push_back(period_of(buffer));
  if (program.in_place &&
      !blocks_coincide(program.buffers[Program::input], program.buffers[Program::output]))
    lengths[Program::input] = -1;
  DepthFirst nester(program, target);
  program.steps = nester.nested(std::move(program.steps), lengths, 0, target.threads);
}

}  // namespace volute
