#include "rewrite/lower/pruning.hpp"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <map>

#include "rewrite/lower/merge.hpp"

namespace volute {
namespace {

/// The analysis goes through every real, for every candidate of a search.
constexpr Size longest_pruned_buffer = Size{1} << 17;
/// Each cut is another copy of the codelet, so it has to save this part of the accesses.
constexpr double least_saving = 0.1;
constexpr int deepest_cut = 3;

using Bits = boost::dynamic_bitset<>;

std::vector<Access>& accesses_on(LoopNest& nest, Side side) {
  return side == Side::Gather ? nest.gather : nest.scatter;
}

bool are_all_absent(const std::vector<Access>& accesses) {
  return std::ranges::none_of(accesses, [](const Access& access) { return access.has_value(); });
}

void mark(const LoopNest& nest, const std::vector<Access>& accesses, bool value, Bits& reals) {
  for_each_iteration(nest.loops, nest.free_variable(), [&](std::span<const Size> values) {
    for (const Access& access : accesses) {
      if (access) reals[access->evaluate(values)] = value;
    }
  });
}

/// The accesses that reach a real that matters: in any iteration, and for each value of each
/// variable.
struct Usage {
  Bits anywhere;
  std::map<Variable, std::vector<Bits>> by_value;
};

/// The parts of a complex value stay together.
Usage usage_of(const LoopNest& nest, const std::vector<Access>& accesses, const Bits& matters,
               Domain domain) {
  Usage usage{Bits(accesses.size())};
  // Most accesses lie a constant away from the one before.
  std::vector<bool> follows(accesses.size());
  for (std::size_t i = 1; i < accesses.size(); ++i)
    follows[i] = accesses[i] && accesses[i - 1] && same_terms(*accesses[i], *accesses[i - 1]);
  for (const Loop& loop : nest.loops)
    usage.by_value[loop.variable].assign(loop.extent, usage.anywhere);
  Bits used(accesses.size());
  for_each_iteration(nest.loops, nest.free_variable(), [&](std::span<const Size> values) {
    Size start = 0;
    for (std::size_t i = 0; i < accesses.size(); ++i) {
      if (!accesses[i]) continue;
      const Index& index = accesses[i].value();
      if (!follows[i]) start = index.evaluate(values) - index.constant();
      const auto real = static_cast<std::size_t>(start + index.constant());
      used[i] = matters[real] || (domain == Domain::Complex && matters[real ^ 1U]);
    }
    usage.anywhere |= used;
    for (auto& [variable, list] : usage.by_value) list[values[variable]] |= used;
  });
  return usage;
}

/// A cut in the lowest digit of a variable, which has this extent.
struct DigitCut {
  Variable variable;
  Size extent;
  Size at;
};

std::optional<DigitCut> best_cut(const Usage& usage) {
  std::optional<DigitCut> best;
  double fewest = (1 - least_saving) * static_cast<double>(usage.anywhere.count());
  for (const auto& [variable, list] : usage.by_value) {
    if (std::ranges::count(list, usage.anywhere) == count_of(list)) continue;
    std::vector<Size> extents = proper_divisors(count_of(list));
    extents.insert(extents.begin(), count_of(list));
    for (const Size extent : extents) {
      const Bits none(usage.anywhere.size());
      std::vector<Bits> digit(extent, none), from(extent + 1, none);
      for (Size value = 0; value < count_of(list); ++value) digit[value % extent] |= list[value];
      for (Size at = extent - 1; at > 0; --at) from[at] = from[at + 1] | digit[at];
      Bits below = none;
      for (Size at = 1; at < extent; ++at) {
        below |= digit[at - 1];
        const double accesses =
            static_cast<double>(at * below.count() + (extent - at) * from[at].count()) /
            static_cast<double>(extent);
        if (accesses >= fewest) continue;
        fewest = accesses;
        best = {variable, extent, at};
      }
    }
  }
  return best;
}

void trim(LoopNest nest, Side side, const Bits& matters, Domain domain, int depth,
          std::vector<LoopNest>& trimmed) {
  const Usage usage = usage_of(nest, accesses_on(nest, side), matters, domain);
  if (const std::optional<DigitCut> cut = depth < deepest_cut ? best_cut(usage) : std::nullopt) {
    if (cut->extent < loop_of(nest, cut->variable).extent)
      nest = refine(nest, {Refinement::Kind::Split, cut->variable, cut->extent}).front();
    for (LoopNest& part : refine(nest, {Refinement::Kind::Cut, cut->variable, cut->at}))
      trim(std::move(part), side, matters, domain, depth + 1, trimmed);
    return;
  }
  for (std::size_t i = 0; i < usage.anywhere.size(); ++i) {
    if (!usage.anywhere[i]) accesses_on(nest, side)[i].reset();
  }
  if (!are_all_absent(nest.scatter)) trimmed.push_back(std::move(nest));
}

void trim(Stage& stage, Side side, const Bits& matters, Domain domain) {
  std::vector<LoopNest> trimmed;
  for (LoopNest& nest : stage.nests) trim(std::move(nest), side, matters, domain, 0, trimmed);
  stage.nests = std::move(trimmed);
}

bool is_analysed(const Program& program, BufferId id) {
  return id != Program::output && program.buffers[id].length <= longest_pruned_buffer;
}

/// A loop nest without inputs writes zeros, unless a Map makes something of them.
void skip_zeros(Program& program, const std::vector<Stage*>& stages) {
  std::map<BufferId, Bits> nonzero;
  for (Stage* stage : stages) {
    if (const auto known = nonzero.find(stage->source); known != nonzero.end())
      trim(*stage, Side::Gather, known->second, program.buffers[stage->source].domain);
    for (const LoopNest& nest : stage->nests) {
      if (!are_all_absent(nest.gather) || nest.has_map() || !is_analysed(program, stage->target))
        continue;
      Bits& reals = nonzero[stage->target];
      reals.resize(program.buffers[stage->target].length, true);
      mark(nest, nest.scatter, false, reals);
    }
  }
}

void skip_unread(Program& program, const std::vector<Stage*>& stages) {
  for (auto writer = stages.rbegin(); writer != stages.rend(); ++writer) {
    const BufferId id = (*writer)->target;
    std::vector<const LoopNest*> readers;
    Size reads = 0;
    for (const Stage* stage : stages) {
      if (stage->source != id) continue;
      for (const LoopNest& nest : stage->nests) {
        readers.push_back(&nest);
        reads += nest.trips() * (count_of(nest.gather) - std::ranges::count(nest.gather, Access()));
      }
    }
    const Buffer& buffer = program.buffers[id];
    if (!is_analysed(program, id) ||
        static_cast<double>(reads) > (1 - least_saving) * static_cast<double>(buffer.length))
      continue;
    Bits read(buffer.length);
    for (const LoopNest* nest : readers) mark(*nest, nest->gather, true, read);
    trim(**writer, Side::Scatter, read, buffer.domain);
  }
}

}  // namespace

void prune(Program& program) {
  // Outside the loop of a power, each real is written once.
  const auto is_stage = [](const Step& step) { return std::holds_alternative<Stage>(step.value); };
  if (!std::ranges::all_of(program.steps, is_stage)) return;
  const std::vector<Stage*> stages = stages_of(program.steps);
  skip_zeros(program, stages);
  skip_unread(program, stages);
}

}  // namespace volute
