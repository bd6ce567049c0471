#include "rewrite/schedule/threads.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <set>

#include "rewrite/passes.hpp"
#include "rewrite/sigma/lifetimes.hpp"

namespace volute {
namespace {

/// An inner loop is shared only if that shortens the longest share by this factor.
constexpr double clear_gain = 0.95;
/// A loop nest with less than this part of one thread's work is not worth dividing.
constexpr double negligible = 1.0 / 16;
/// The most iterations that are listed to see whether they fill their cache lines.
constexpr Size largest_group = 256;

/// The fewest trips of this stride that move on by whole lines.
Size grain_of(Size stride, Size line) { return line / std::gcd(line, stride); }

/// Even shares of whole grains, each long enough to keep what is held back from its neighbour's.
ThreadPartition even_shares(const Loop& loop, Size grain, Size held_back, Size threads) {
  const Size grains = loop.trips() / grain;
  const Size shares =
      std::clamp<Size>(held_back > 0 ? grains / (2 * held_back) : grains, 1, threads);
  ThreadPartition partition{loop.variable, {}, shares > 1 ? held_back : 0};
  for (Size share = 0; share <= shares; ++share)
    partition.bounds.push_back(grains * share / shares * grain);
  return partition;
}

/// What a loop nest writes.
class Writes {
 public:
  Writes(const LoopNest& nest, const Buffer& target, Size line) : nest_(nest), line_(line) {
    for (const std::vector<Index>& access : addresses(nest, nest.scatter, target))
      addresses_.insert(addresses_.end(), access.begin(), access.end());
  }

  [[nodiscard]] Size size() const { return nest_.trips() * count_of(addresses_); }

  /// Whether a table decides where the loop's trips write, so that any two may meet in a line.
  [[nodiscard]] bool scattered_by(const Loop& loop) const {
    return std::any_of(addresses_.begin(), addresses_.end(),
                       [&](const Index& address) { return address.hides(loop.variable); });
  }

  /// The least distance by which a trip moves an address.
  [[nodiscard]] Size distance(const Loop& loop) const {
    Size least = std::numeric_limits<Size>::max();
    for (const Index& address : addresses_)
      least = std::min(least, std::abs(address.stride(loop.variable)) * loop.step);
    return std::max<Size>(least, 1);
  }

  /// How far apart the first and the last lane of one trip write.
  [[nodiscard]] Size span_of_lanes(const Loop& loop) const {
    Size most = 0;
    for (const Access& access : nest_.scatter) {
      if (access) most = std::max(most, std::abs(access->stride(loop.variable)) * (loop.step - 1));
    }
    return most;
  }

  /// The trips after which all addresses have moved by whole lines; all if that divides unevenly.
  [[nodiscard]] Size grain(const Loop& loop) const {
    Size common = 0;
    for (const Index& address : addresses_)
      common = std::gcd(common, address.stride(loop.variable) * loop.step);
    const Size trips = grain_of(common, line_);
    return loop.trips() % trips == 0 && !loop.overlaps() ? trips : loop.trips();
  }

  /// Whether the first grain of every loop fills the lines that it touches. All other iterations
  /// fall into copies of that group, which so have their lines to themselves.
  [[nodiscard]] bool fill_whole_lines() const {
    std::vector<Loop> group = nest_.loops;
    Size iterations = 1;
    for (Loop& loop : group) {
      iterations *= grain(loop);
      loop.extent = std::min(loop.extent, grain(loop) * loop.step);
    }
    if (iterations > largest_group ||
        !std::all_of(addresses_.begin(), addresses_.end(), std::mem_fn(&Index::is_affine)))
      return false;
    std::set<Size> reals, lines;
    for_each_iteration(group, nest_.free_variable(), [&](std::span<const Size> values) {
      for (const Index& address : addresses_)
        lines.insert(*reals.insert(address.evaluate(values)).first / line_);
    });
    return count_of(reals) == count_of(lines) * line_;
  }

 private:
  const LoopNest& nest_;
  Size line_;
  std::vector<Index> addresses_;
};

class Divider {
 public:
  Divider(Program& program, const Target& target)
      : program_(program),
        lifetimes_(lifetimes_of(program)),
        threads_(target.threads),
        line_(target.line()) {}

  void divide(std::vector<Step>& steps) {
    std::vector<Step> divided;
    for (Step& step : steps) {
      if (auto* outer_loop = std::get_if<OuterLoop>(&step.value)) {
        divide_trips(*outer_loop);
        divided.push_back(std::move(step));
        continue;
      }
      ++place_;
      for (Stage stage = std::get<Stage>(step.value); !stage.nests.empty();) {
        std::vector<LoopNest> later = divide_nests(stage);
        divided.push_back({stage});
        stage.nests = std::move(later);
      }
    }
    steps = std::move(divided);
  }

 private:
  /// Divides the largest loop nest, and those that can run beside it. Takes out and gives the
  /// others, which need a step of their own.
  std::vector<LoopNest> divide_nests(Stage& stage) {
    std::vector<Writes> writes;
    Size total = 0;
    for (const LoopNest& nest : stage.nests)
      total += writes.emplace_back(nest, program_.buffers[stage.target], line_).size();
    const bool whole_lines =
        std::all_of(writes.begin(), writes.end(), std::mem_fn(&Writes::fill_whole_lines));
    const auto largest =
        std::max_element(writes.begin(), writes.end(),
                         [](const Writes& a, const Writes& b) { return a.size() < b.size(); });
    const LoopNest& leader = stage.nests[largest - writes.begin()];
    const std::optional<ThreadPartition> main = best_partition(leader, *largest, whole_lines);

    if (!main) return {};
    const Loop& shared = loop_of(leader, main->variable);
    const Size distance = largest->distance(shared);

    std::vector<LoopNest> now, later;
    for (std::size_t i = 0; i < writes.size(); ++i) {
      LoopNest nest = stage.nests[i];
      const bool slight = static_cast<double>(writes[i].size() * threads_) <=
                          negligible * static_cast<double>(total);
      const auto like = std::find_if(nest.loops.begin(), nest.loops.end(), [&](const Loop& loop) {
        return loop.trips() == shared.trips() && writes[i].distance(loop) == distance &&
               !writes[i].scattered_by(loop);
      });
      const auto crosses_shares = [&](const Loop& loop) {
        // Its lanes alone may reach back past the trips that the last share holds back.
        const bool spreads = loop.trips() > 1 || writes[i].span_of_lanes(loop) >= distance;
        return spreads && (writes[i].scattered_by(loop) ||
                           writes[i].distance(loop) < distance * shared.trips());
      };
      if (whole_lines) {
        if (!slight) nest.partition = best_partition(nest, writes[i], whole_lines);
      } else if (like != nest.loops.end()) {
        // The two lie side by side in the rows of one loop, as a vector loop and its tail do.
        nest.partition = ThreadPartition{like->variable, main->bounds, main->held_back};
      } else if (!slight || std::any_of(nest.loops.begin(), nest.loops.end(), crosses_shares)) {
        // A slight loop nest at an end of the shared loop can stay: the first thread runs it, and
        // has no neighbour there in the first round.
        later.push_back(std::move(nest));
        continue;
      }

      if (nest.partition) employ(*nest.partition);
      now.push_back(std::move(nest));
    }
    stage.nests = std::move(now);
    return later;
  }

  [[nodiscard]] std::optional<ThreadPartition> best_partition(const LoopNest& nest,
                                                              const Writes& writes,
                                                              bool whole_lines) const {
    std::optional<ThreadPartition> best;
    for (const Loop& loop : nest.loops) {
      if (writes.scattered_by(loop)) continue;
      const Size seam = ceil_div(line_, writes.distance(loop)) + (loop.overlaps() ? 1 : 0);
      const ThreadPartition partition = whole_lines
                                            ? even_shares(loop, writes.grain(loop), 0, threads_)
                                            : even_shares(loop, 1, seam, threads_);
      if (partition.load() < clear_gain * (best ? best->load() : 1)) best = partition;
    }
    return best;
  }

  void divide_trips(OuterLoop& outer_loop) {
    if (outer_loop.is_iteration()) return divide(outer_loop.body);
    const std::vector<Stage*> stages = stages_of(outer_loop.body);
    const Lifetime span{place_, place_ + count_of(stages) - 1};
    place_ = span.last + 1;
    const ThreadPartition partition = partition_of(outer_loop, stages);
    if (partition.shares() == 1) return;
    employ(outer_loop.partition.emplace(partition));
    for (const Stage* stage : stages) {
      const BufferId home = program_.home(stage->target);
      Storage& storage = program_.buffers[home].storage;
      if (lifetimes_[home].within(span) && storage == Storage::Undecided)
        storage = Storage::Private;
    }
  }

  [[nodiscard]] ThreadPartition partition_of(const OuterLoop& outer_loop,
                                             const std::vector<Stage*>& stages) const {
    Size common = 0, least = line_;
    for (const auto& [id, advance] : outer_loop.advances) {
      const auto writes_it = [buffer = id](const Stage* stage) { return stage->target == buffer; };
      if (std::none_of(stages.begin(), stages.end(), writes_it)) continue;
      for (const Term& term : advance.terms()) {
        common = std::gcd(common, term.coefficient);
        least = std::min(least, term.coefficient);
      }
    }
    const Loop loop{0, outer_loop.count};
    const Size grain = grain_of(common, line_);
    ThreadPartition in_two_rounds = even_shares(loop, 1, ceil_div(line_, least), threads_);
    if (outer_loop.count % grain != 0) return in_two_rounds;
    const ThreadPartition in_one_round = even_shares(loop, grain, 0, threads_);
    return in_two_rounds.load() < clear_gain * in_one_round.load() ? in_two_rounds : in_one_round;
  }

  void employ(const ThreadPartition& partition) {
    program_.threads = std::max(program_.threads, partition.shares());
  }

  Program& program_;
  std::vector<Lifetime> lifetimes_;
  Size threads_;
  Size line_;
  /// That of the next stage.
  Size place_ = 0;
};

}  // namespace

void share_among_threads(Program& program, const Target& target) {
  if (target.threads > 1) Divider(program, target).divide(program.steps);
}

}  // namespace volute
