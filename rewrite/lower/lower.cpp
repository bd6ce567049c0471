#include "rewrite/lower/lower.hpp"

#include <limits>
#include <utility>

#include "formula/error.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/print.hpp"
#include "rewrite/lower/absorb.hpp"
#include "rewrite/lower/batch.hpp"
#include "rewrite/lower/fragments.hpp"
#include "rewrite/lower/fusion.hpp"
#include "rewrite/lower/merge.hpp"
#include "rewrite/lower/pruning.hpp"
#include "rewrite/schedule/mirror.hpp"
#include "rewrite/schedule/vectorise.hpp"

namespace volute {
namespace {

class Lowering {
 public:
  /// Threads cannot divide a scatter through a table without meeting in cache lines. Unless the
  /// data is many times as long as the table, its permutation has to be a gather.
  Lowering(const Target& target, Size reals, bool merges = true)
      : merges_(merges),
        target_(target),
        absorb_(target.threads > 1 ? Absorber(reals / (8 * target.threads)) : Absorber()) {}

  /// `input` and `schedule` serve the copy that an empty chain stands for.
  [[nodiscard]] Program chain(const Chain& factors, const Buffer& input, Schedule schedule) const {
    if (factors.empty()) return copy_program(input, schedule);

    if (!merges_) return one_by_one(factors);
    auto [computations, gaps] = separated(factors);

    if (!computations.empty()) {
      // The outer index maps have one neighbour, so they go first, and the inner ones can allow for
      // them.
      gaps.front() = take_outer(computations.front(), Side::Gather, gaps.front());
      gaps.back() = take_outer(computations.back(), Side::Scatter, gaps.back());
    }
    for (Size i = 1; i < count_of(computations);) {
      if (const std::optional<IndexMaps> rest =
              share(computations[i - 1], gaps[i], computations[i])) {
        gaps[i++] = *rest;
      } else {
        computations.erase(computations.begin() + i);
        gaps.erase(gaps.begin() + i);
      }
    }

    std::vector<Program> programs;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      add_passes(gaps[i], programs);
      if (i < computations.size()) programs.push_back(std::move(computations[i]));
    }
    return in_sequence(std::move(programs));
  }

 private:
  [[nodiscard]] Program one_by_one(const Chain& factors) const {
    std::vector<Program> programs;
    for (const Factor& factor : factors)
      programs.push_back(factor.kind == Factor::Kind::IndexMap ? pass(factor)
                                                               : computation(factor));
    return in_sequence(std::move(programs));
  }

  /// gaps[i] holds the index maps before computations[i], and the last gap those after them all.
  struct Separated {
    std::vector<Program> computations;
    std::vector<IndexMaps> gaps;
  };

  [[nodiscard]] Separated separated(const Chain& factors) const {
    Separated result;
    auto first = factors.begin();
    for (auto factor = first; factor != factors.end(); ++factor) {
      if (factor->kind == Factor::Kind::IndexMap) continue;
      result.gaps.emplace_back(std::exchange(first, factor + 1), factor);
      result.computations.push_back(computation(*factor));
    }
    result.gaps.emplace_back(first, factors.end());
    return result;
  }

  [[nodiscard]] Program computation(const Factor& factor) const {
    if (factor.kind == Factor::Kind::Codelet) return repeated(codelet_program(factor), factor.left);
    std::vector<Program> parts;
    for (std::size_t i = 0; i < factor.parts.size(); ++i) {
      const Buffer input{factor.block_in(factor.formula.operands()[i]), factor.domain};
      parts.push_back(chain(factor.parts[i], input, factor.schedule));
    }
    const auto* power = factor.formula.as<spl::Power>();
    return repeated(power != nullptr
                        ? iterated(std::move(parts[0]), power->exponent, factor.schedule)
                        : side_by_side(std::move(parts)),
                    factor.left);
  }

  /// Merges the index maps on one side of a program, and gives those that are better left as
  /// passes.
  IndexMaps take_outer(Program& program, Side side, IndexMaps maps) const {
    const auto take = [&](Program& into, Cuts cuts) {
      return side == Side::Gather ? absorb_.preceding(into, maps, cuts)
                                  : absorb_.following(into, maps, maps.size(), cuts);
    };
    if (maps.empty()) return maps;
    Program uncut = program;
    const IndexMaps rest = take(program, Cuts::Allowed);
    if (count_nests(program) == count_nests(uncut)) return rest;
    const IndexMaps longer_rest = take(uncut, Cuts::Avoided);
    if (estimate(program) + estimate(rest) <= estimate(uncut) + estimate(longer_rest)) return rest;
    program = std::move(uncut);
    return longer_rest;
  }

  /// Divides the index maps between two programs in the cheapest way, and gives those that neither
  /// takes. Nothing if the earlier one has taken them all, and the later one too.
  std::optional<IndexMaps> share(Program& earlier, IndexMaps maps, Program& later) const {
    if (maps.empty()) {
      std::optional<Program> both = fused(earlier, later);
      if (!both) return maps;
      earlier = std::move(*both);
      return std::nullopt;
    }
    struct Outcome {
      Program earlier;
      Program later;
      IndexMaps rest;
    };
    std::optional<Outcome> best;
    std::optional<Program> one;
    double least = std::numeric_limits<double>::infinity();
    const auto consider = [&](std::size_t taken, Cuts cuts) {
      if (one) return;
      Outcome trial{earlier, later, {}};
      trial.rest =
          absorb_.preceding(trial.later, absorb_.following(trial.earlier, maps, taken, cuts), cuts);
      trial.rest = absorb_.following(trial.earlier, trial.rest, trial.rest.size(), cuts);
      if (trial.rest.empty()) one = fused(trial.earlier, trial.later);
      const double cost = estimate(trial.earlier) + estimate(trial.later) + estimate(trial.rest);
      // In a near tie the later stage takes them, which keeps a decimation in time in place.
      constexpr double clear_gain = 0.99;
      if (cost < clear_gain * least) {
        least = cost;
        best = std::move(trial);
      }
    };
    for (std::size_t taken = 0; taken <= maps.size(); ++taken) {
      if (taken <= 2 || taken + 2 >= maps.size())
        consider(taken, Cuts::Allowed);  // a long run is cut near its ends only
    }
    if (count_nests(best.value().earlier) + count_nests(best.value().later) >
        count_nests(earlier) + count_nests(later))
      consider(0, Cuts::Avoided);
    if (one) {
      earlier = std::move(*one);
      return std::nullopt;
    }
    earlier = std::move(best.value().earlier);
    later = std::move(best.value().later);
    return best.value().rest;
  }

  [[nodiscard]] double estimate(const Program& program) const {
    double cost = 0;
    for (const Stage* stage : stages_of(program.steps)) {
      for (const LoopNest& nest : stage->nests)
        cost += work_with_mirror_images(nest, stage->schedule, target_);
    }
    return cost;
  }

  [[nodiscard]] double estimate(IndexMaps maps) const {
    std::vector<Program> passes;
    add_passes(maps, passes);
    double cost = 0;
    for (const Program& pass : passes) cost += estimate(pass);
    return cost;
  }

  /// Index maps that no codelet takes become passes of their own, as few as will hold them.
  void add_passes(IndexMaps maps, std::vector<Program>& programs) const {
    while (!maps.empty()) {
      programs.push_back(pass(maps.front()));
      maps = absorb_.following(programs.back(), maps.subspan(1), maps.size());
    }
  }

  [[nodiscard]] Program pass(const Factor& map) const {
    Factor block = map;
    block.left = 1;
    const Formula& f = map.formula;
    Program program = copy_program({map.block_out(f), map.output_domain()}, map.schedule);
    if (!merge_before(program, block)) {
      program = copy_program({map.block_in(f), map.domain}, map.schedule);
      if (!merge_after(program, block)) {
        ensure(f.is<spl::DirectSum>(), "a leaf can be traced in one direction at least");
        return computation(map);
      }
    }
    std::get<Stage>(program.steps.front().value).label = brief(f, 40);
    return repeated(std::move(program), map.left);
  }

  bool merges_;
  const Target& target_;
  Absorber absorb_;
};

}  // namespace

Program lower(const Formula& expansion, const Arrays& arrays, const Target& target) {
  return lower_one(whole_batch(expansion, arrays, target), arrays.in.domain, target);
}

Program lower_one(const Formula& expansion, Domain domain, const Target& target) {
  const Buffer input{expansion.cols() * parts_of(domain), domain};
  Program program = Lowering(target, input.length).chain(factors_of(expansion, domain), input, {});
  prune(program);
  return program;
}

Program lower_without_merging(const Formula& formula, Domain domain, const Target& target) {
  const Buffer input{formula.cols() * parts_of(domain), domain};
  return Lowering(target, input.length, false).chain(factors_of(formula, domain), input, {});
}

}  // namespace volute
