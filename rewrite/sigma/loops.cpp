#include "rewrite/sigma/loops.hpp"

#include "formula/error.hpp"

namespace volute {
namespace {

template <class Steps, class Stages>
void collect_stages(Steps& steps, Stages& stages) {
  for (auto& step : steps) {
    if (auto* stage = std::get_if<Stage>(&step.value)) {
      stages.push_back(stage);
    } else {
      collect_stages(std::get<OuterLoop>(step.value).body, stages);
    }
  }
}

/// The loop nest with one loop replaced by others, and its variable by an index in theirs.
LoopNest with_loop_replaced(LoopNest nest, Variable variable, std::vector<Loop> loops,
                            const Index& value) {
  std::erase_if(loops, [](const Loop& loop) { return loop.extent == 1; });
  const auto old = std::find_if(nest.loops.begin(), nest.loops.end(),
                                [&](const Loop& loop) { return loop.variable == variable; });
  nest.loops.insert(nest.loops.erase(old), loops.begin(), loops.end());
  substitute(nest, [&](Variable v) { return v == variable ? std::optional(value) : std::nullopt; });
  return nest;
}

}  // namespace

std::pair<Size, Size> ThreadPartition::range(Size share, int round) const {
  const Size seam = bounds[share + 1] - held_back;
  return round == 0 ? std::pair(bounds[share], seam) : std::pair(seam, bounds[share + 1]);
}

double ThreadPartition::load() const {
  Size most = 0;
  for (Size share = 0; share < shares(); ++share)
    most = std::max(most, bounds[share + 1] - bounds[share]);
  return static_cast<double>(most) / static_cast<double>(bounds.back());
}

Size LoopNest::trips() const {
  Size total = 1;
  for (const Loop& loop : loops) total *= loop.trips();
  return total;
}

Variable LoopNest::free_variable() const {
  Variable next = tile ? tile->variable + 1 : 0;
  for (const Loop& loop : loops) next = std::max(next, loop.variable + 1);
  return next;
}

Size Buffer::footprint() const {
  return layout.kind == Layout::Kind::Blocked ? round_up(length, 2 * count_of(layout.places))
                                              : length;
}

// A layout is chosen only if every loop steps through whole blocks or whole values of it, so it
// rearranges the constant alone.
Index Buffer::address(const Index& index) const {
  if (layout.kind == Layout::Kind::Interleaved) return index;
  const Size value = index.constant() / 2, part = index.constant() % 2;
  if (layout.kind == Layout::Kind::Planar) return divide(index, 2).quotient + part * (length / 2);
  const Size block = count_of(layout.places);
  return index +
         ((value / block * 2 + part) * block + layout.places[value % block] - index.constant());
}

void add_diagonals(std::vector<Buffer>& buffers, const std::vector<NamedDiagonal>& diagonals) {
  for (const NamedDiagonal& each : diagonals)
    buffers.push_back({.length = each.reals(),
                       .domain = each.domain,
                       .storage = Storage::Diagonal,
                       .name = each.name});
}

std::vector<Stage*> stages_of(std::vector<Step>& steps) {
  std::vector<Stage*> stages;
  collect_stages(steps, stages);
  return stages;
}

std::vector<const Stage*> stages_of(const std::vector<Step>& steps) {
  std::vector<const Stage*> stages;
  collect_stages(steps, stages);
  return stages;
}

const Loop& loop_of(const LoopNest& nest, Variable variable) {
  const auto loop = std::find_if(nest.loops.begin(), nest.loops.end(),
                                 [&](const Loop& each) { return each.variable == variable; });
  ensure(loop != nest.loops.end(), "every variable has a loop");
  return *loop;
}

int rounds_of(const Step& step) {
  if (const auto* outer_loop = std::get_if<OuterLoop>(&step.value))
    return outer_loop->partition ? outer_loop->partition->rounds() : 1;
  int rounds = 1;
  for (const LoopNest& nest : std::get<Stage>(step.value).nests)
    rounds = std::max(rounds, nest.partition ? nest.partition->rounds() : 1);
  return rounds;
}

bool scales_depend_on(const LoopNest& nest, Variable variable) {
  return std::any_of(nest.body.begin(), nest.body.end(), [&](const Operation& operation) {
    const auto* scaling = std::get_if<Scaling>(&operation);
    return scaling != nullptr &&
           std::any_of(scaling->factors.begin(), scaling->factors.end(),
                       [&](const Scale& scale) { return scale.depends_on(variable); });
  });
}

void substitute(LoopNest& nest, const Index::Substitution& replacement) {
  for (std::vector<Access>* accesses : {&nest.gather, &nest.scatter}) {
    for (Access& access : *accesses) {
      if (access) access = access->substitute(replacement);
    }
  }
  for (Operation& operation : nest.body) {
    if (auto* scaling = std::get_if<Scaling>(&operation)) {
      for (Scale& factor : scaling->factors) factor = factor.substitute(replacement);
    }
  }
}

std::vector<LoopNest> refine(const LoopNest& nest, const Refinement& refinement) {
  const Variable v = refinement.variable;
  const Size at = refinement.at, extent = loop_of(nest, v).extent;
  std::vector<LoopNest> nests;
  if (refinement.kind == Refinement::Kind::Split) {
    const Variable upper = nest.free_variable();
    nests.push_back(
        with_loop_replaced(nest, v, {{upper, extent / at}, {v, at}},
                           Index::variable(upper, extent / at) * at + Index::variable(v, at)));
  } else {
    nests.push_back(with_loop_replaced(nest, v, {{v, at}}, Index::variable(v, at)));
    nests.push_back(
        with_loop_replaced(nest, v, {{v, extent - at}}, Index::variable(v, extent - at) + at));
  }
  return nests;
}

Index::Substitution at_lane(const LoopNest& nest, const Lane& lane) {
  return [&nest, &lane](Variable variable) -> std::optional<Index> {
    for (const auto& [digit, offset] : lane) {
      if (digit != variable) continue;
      const Loop& loop = loop_of(nest, variable);
      return Index::variable(variable, loop.extent - loop.step + 1) + offset;
    }
    return std::nullopt;
  };
}

std::vector<std::vector<Index>> addresses(const LoopNest& nest, const std::vector<Access>& accesses,
                                          const Buffer& buffer) {
  std::vector<std::vector<Index>> result(accesses.size());
  for (const Lane& lane : nest.lanes) {
    const Index::Substitution substitution = at_lane(nest, lane);
    for (std::size_t access = 0; access < accesses.size(); ++access) {
      if (accesses[access])
        result[access].push_back(buffer.address(accesses[access]->substitute(substitution)));
    }
  }
  return result;
}

void for_each_iteration(const std::vector<Loop>& loops, Variable variables,
                        const std::function<void(std::span<const Size>)>& body) {
  std::vector<Size> values(variables);
  std::vector<Size> trips(loops.size());
  for (;;) {
    body(values);
    Size level = count_of(loops) - 1;
    for (; level >= 0; --level) {
      trips[level] = (trips[level] + 1) % loops[level].trips();
      values[loops[level].variable] = loops[level].value_at(trips[level]);
      if (trips[level] != 0) break;
    }
    if (level < 0) return;
  }
}

}  // namespace volute
