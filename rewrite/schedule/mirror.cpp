#include "rewrite/schedule/mirror.hpp"

#include <algorithm>
#include <utility>

#include "formula/spl/constructors.hpp"
#include "rewrite/passes.hpp"
#include "rewrite/schedule/tidy.hpp"
#include "rewrite/schedule/vectorise.hpp"

namespace volute {
namespace {

/// Whether some accesses run up with the variable and others down, in steps that leave gaps.
bool runs_both_ways(const std::vector<Access>& accesses, Variable variable) {
  const auto any = [&](Size sign) {
    return std::ranges::any_of(accesses, [&](const Access& access) {
      return access && sign * access->stride(variable) > 1;
    });
  };
  return any(1) && any(-1);
}

/// Adds the accesses and the codelet of a loop nest with the same loops and the same kinds of
/// operation.
void jam(LoopNest& nest, const LoopNest& other) {
  nest.gather.insert(nest.gather.end(), other.gather.begin(), other.gather.end());
  nest.scatter.insert(nest.scatter.end(), other.scatter.begin(), other.scatter.end());
  for (std::size_t i = 0; i < nest.body.size(); ++i) {
    if (auto* scaling = std::get_if<Scaling>(&nest.body[i])) {
      const std::vector<Scale>& more = std::get<Scaling>(other.body[i]).factors;
      scaling->factors.insert(scaling->factors.end(), more.begin(), more.end());
    } else if (auto* codelet = std::get_if<FixedCodelet>(&nest.body[i])) {
      const std::vector<Scale>& more = std::get<FixedCodelet>(other.body[i]).factors;
      codelet->factors.insert(codelet->factors.end(), more.begin(), more.end());
    } else if (auto* product = std::get_if<PointwiseProduct>(&nest.body[i])) {
      const auto& more = std::get<PointwiseProduct>(other.body[i]).operands;
      product->operands.insert(product->operands.end(), more.begin(), more.end());
    } else if (auto* map = std::get_if<PointwiseMap>(&nest.body[i])) {
      const std::vector<bool>& more = std::get<PointwiseMap>(other.body[i]).present;
      map->present.insert(map->present.end(), more.begin(), more.end());
    } else {
      Formula& formula = std::get<Codelet>(nest.body[i]).formula;
      formula = tensor(identity(2), formula);
    }
  }
}

/// The first half of the outermost of the loops, with the iterations in which all of them run
/// backwards; and the middle, if that loop's extent is odd.
std::vector<LoopNest> folded(const LoopNest& nest, const std::vector<Loop>& loops) {
  LoopNest image = nest;
  substitute(image, [&](Variable v) -> std::optional<Index> {
    const auto loop =
        std::ranges::find_if(loops, [&](const Loop& each) { return each.variable == v; });
    if (loop == loops.end()) return std::nullopt;
    return Index(loop->extent - 1) - Index::variable(v, loop->extent);
  });
  const Loop& outer = loops.front();
  const Refinement halve{Refinement::Kind::Cut, outer.variable, outer.extent / 2};
  std::vector<LoopNest> nests = refine(nest, halve);
  jam(nests[0], refine(image, halve)[0]);
  if (outer.extent % 2 == 0) return {nests[0]};
  return {nests[0], refine(nests[1], {Refinement::Kind::Cut, outer.variable, 1})[0]};
}

/// The loop nests that could take the place of one; none if it has no mirror images.
std::vector<LoopNest> with_mirror_images(const LoopNest& nest, const Target& target) {
  const auto mirrored_loops = [](const LoopNest& each) {
    std::vector<Loop> loops = each.loops;
    std::erase_if(loops, [&](const Loop& loop) {
      return !runs_both_ways(each.gather, loop.variable) &&
             !runs_both_ways(each.scatter, loop.variable);
    });
    return loops;
  };
  if (target.lanes() == 1 || mirrored_loops(nest).empty()) return {};

  LoopNest tidied = nest;
  tidy(tidied);
  // Joining loops may close the gaps.
  const std::vector<Loop> loops = mirrored_loops(tidied);
  if (loops.empty()) return {};
  return folded(tidied, loops);
}

/// The work of those, if it is clearly less than that of the one.
std::optional<double> lesser_work(const std::vector<LoopNest>& nests, double of_one,
                                  Schedule schedule, const Target& target) {
  double work = 0;
  for (const LoopNest& each : nests) work += estimate_work(each, schedule, target);
  return !nests.empty() && work < 0.95 * of_one ? std::optional(work) : std::nullopt;
}

}  // namespace

double work_with_mirror_images(const LoopNest& nest, Schedule schedule, const Target& target) {
  const double work = estimate_work(nest, schedule, target);
  return lesser_work(with_mirror_images(nest, target), work, schedule, target).value_or(work);
}

void join_mirror_images(Program& program, const Target& target) {
  for (Stage* stage : stages_of(program.steps)) {
    std::vector<LoopNest> joined;
    for (LoopNest& nest : stage->nests) {
      std::vector<LoopNest> parts = with_mirror_images(nest, target);
      if (!parts.empty() && lesser_work(parts, estimate_work(nest, stage->schedule, target),
                                        stage->schedule, target)) {
        std::ranges::move(parts, std::back_inserter(joined));
      } else {
        joined.push_back(std::move(nest));
      }
    }
    stage->nests = std::move(joined);
  }
}

}  // namespace volute
