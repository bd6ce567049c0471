#include "rewrite/threads.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <set>

#include "rewrite/lifetimes.hpp"
#include "rewrite/passes.hpp"

namespace volute {
namespace {

/// An inner loop is shared only if that shortens the longest share by this factor.
constexpr double clear_gain = 0.95;
/// A piece with less than this part of one thread's work is not worth dividing.
constexpr double negligible = 1.0 / 16;
/// The most iterations that are listed to see whether they fill their cache lines.
constexpr Size largest_group = 256;

/// The fewest trips of this stride that move on by whole lines.
Size grain_of(Size stride, Size line) { return line / std::gcd(line, stride); }

/// Even shares of whole grains, each long enough to keep what is held back from its neighbour's.
Sharing even_shares(const Loop& loop, Size grain, Size held_back, Size threads) {
  const Size grains = loop.trips() / grain;
  const Size shares =
      std::clamp<Size>(held_back > 0 ? grains / (2 * held_back) : grains, 1, threads);
  Sharing sharing{loop.variable, {}, shares > 1 ? held_back : 0};
  for (Size share = 0; share <= shares; ++share)
    sharing.bounds.push_back(grains * share / shares * grain);
  return sharing;
}

/// What a piece writes.
class Writes {
 public:
  Writes(const Piece& piece, const Vector& target, Size line) : piece_(piece), line_(line) {
    for (const std::vector<Index>& port : addresses(piece, piece.scatter, target))
      addresses_.insert(addresses_.end(), port.begin(), port.end());
  }

  [[nodiscard]] Size size() const { return piece_.trips() * count_of(addresses_); }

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
    for (const Port& port : piece_.scatter) {
      if (port) most = std::max(most, std::abs(port->stride(loop.variable)) * (loop.step - 1));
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
    std::vector<Loop> group = piece_.loops;
    Size iterations = 1;
    for (Loop& loop : group) {
      iterations *= grain(loop);
      loop.extent = std::min(loop.extent, grain(loop) * loop.step);
    }
    if (iterations > largest_group ||
        !std::all_of(addresses_.begin(), addresses_.end(), std::mem_fn(&Index::is_affine)))
      return false;
    std::set<Size> reals, lines;
    for_each_iteration(group, piece_.free_variable(), [&](std::span<const Size> values) {
      for (const Index& address : addresses_)
        lines.insert(*reals.insert(address.evaluate(values)).first / line_);
    });
    return count_of(reals) == count_of(lines) * line_;
  }

 private:
  const Piece& piece_;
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
      if (auto* nest = std::get_if<Nest>(&step.value)) {
        divide_trips(*nest);
        divided.push_back(std::move(step));
        continue;
      }
      ++place_;
      for (Stage stage = std::get<Stage>(step.value); !stage.pieces.empty();) {
        std::vector<Piece> later = divide_pieces(stage);
        divided.push_back({stage});
        stage.pieces = std::move(later);
      }
    }
    steps = std::move(divided);
  }

 private:
  /// Divides the largest piece, and those that can run beside it. Takes out and gives the others,
  /// which need a step of their own.
  std::vector<Piece> divide_pieces(Stage& stage) {
    std::vector<Writes> writes;
    Size total = 0;
    for (const Piece& piece : stage.pieces)
      total += writes.emplace_back(piece, program_.vectors[stage.target], line_).size();
    const bool whole_lines =
        std::all_of(writes.begin(), writes.end(), std::mem_fn(&Writes::fill_whole_lines));
    const auto largest =
        std::max_element(writes.begin(), writes.end(),
                         [](const Writes& a, const Writes& b) { return a.size() < b.size(); });
    const Piece& leader = stage.pieces[largest - writes.begin()];
    const std::optional<Sharing> main = best_sharing(leader, *largest, whole_lines);

    if (!main) return {};
    const Loop& shared = loop_of(leader, main->variable);
    const Size distance = largest->distance(shared);

    std::vector<Piece> now, later;
    for (std::size_t i = 0; i < writes.size(); ++i) {
      Piece piece = stage.pieces[i];
      const bool slight = static_cast<double>(writes[i].size() * threads_) <=
                          negligible * static_cast<double>(total);
      const auto like = std::find_if(piece.loops.begin(), piece.loops.end(), [&](const Loop& loop) {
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
        if (!slight) piece.sharing = best_sharing(piece, writes[i], whole_lines);
      } else if (like != piece.loops.end()) {
        // The two lie side by side in the rows of one loop, as a vector loop and its tail do.
        piece.sharing = Sharing{like->variable, main->bounds, main->held_back};
      } else if (!slight || std::any_of(piece.loops.begin(), piece.loops.end(), crosses_shares)) {
        // A slight piece at an end of the shared loop can stay: the first thread runs it, and has
        // no neighbour there in the first round.
        later.push_back(std::move(piece));
        continue;
      }

      if (piece.sharing) employ(*piece.sharing);
      now.push_back(std::move(piece));
    }
    stage.pieces = std::move(now);
    return later;
  }

  [[nodiscard]] std::optional<Sharing> best_sharing(const Piece& piece, const Writes& writes,
                                                    bool whole_lines) const {
    std::optional<Sharing> best;
    for (const Loop& loop : piece.loops) {
      if (writes.scattered_by(loop)) continue;
      const Size seam = ceil_div(line_, writes.distance(loop)) + (loop.overlaps() ? 1 : 0);
      const Sharing sharing = whole_lines ? even_shares(loop, writes.grain(loop), 0, threads_)
                                          : even_shares(loop, 1, seam, threads_);
      if (sharing.load() < clear_gain * (best ? best->load() : 1)) best = sharing;
    }
    return best;
  }

  void divide_trips(Nest& nest) {
    if (nest.is_iteration()) return divide(nest.body);
    const std::vector<Stage*> stages = stages_of(nest.body);
    const Lifetime span{place_, place_ + count_of(stages) - 1};
    place_ = span.last + 1;
    const Sharing sharing = sharing_of(nest, stages);
    if (sharing.shares() == 1) return;
    employ(nest.sharing.emplace(sharing));
    for (const Stage* stage : stages) {
      const VectorId home = program_.home(stage->target);
      Storage& storage = program_.vectors[home].storage;
      if (lifetimes_[home].within(span) && storage == Storage::Undecided)
        storage = Storage::Private;
    }
  }

  [[nodiscard]] Sharing sharing_of(const Nest& nest, const std::vector<Stage*>& stages) const {
    Size common = 0, least = line_;
    for (const auto& [id, advance] : nest.advances) {
      const auto writes_it = [vector = id](const Stage* stage) { return stage->target == vector; };
      if (std::none_of(stages.begin(), stages.end(), writes_it)) continue;
      for (const Term& term : advance.terms()) {
        common = std::gcd(common, term.coefficient);
        least = std::min(least, term.coefficient);
      }
    }
    const Loop loop{0, nest.count};
    const Size grain = grain_of(common, line_);
    Sharing in_two_rounds = even_shares(loop, 1, ceil_div(line_, least), threads_);
    if (nest.count % grain != 0) return in_two_rounds;
    const Sharing in_one_round = even_shares(loop, grain, 0, threads_);
    return in_two_rounds.load() < clear_gain * in_one_round.load() ? in_two_rounds : in_one_round;
  }

  void employ(const Sharing& sharing) {
    program_.threads = std::max(program_.threads, sharing.shares());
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
