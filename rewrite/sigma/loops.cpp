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

template <class Steps, class Visit>
void visit_launches(Steps& steps, Size count, const Visit& visit) {
  for (auto& step : steps) {
    auto* outer = std::get_if<OuterLoop>(&step.value);
    if (outer != nullptr && outer->loop.kind == LoopKind::GpuBlocks) visit(outer, count);
    if (outer != nullptr && outer->is_iteration())
      visit_launches(outer->body, count * outer->loop.extent, visit);
  }
}

template <class Body, class Visit>
void for_each_operand(Body& body, const Visit& visit) {
  for (auto& operation : body) {
    auto* product = std::get_if<PointwiseProduct>(&operation);
    if (product == nullptr) continue;
    for (auto& operand : product->operands) {
      if (operand) visit(*operand);
    }
  }
}

template <class Body, class Visit>
void for_each_factor(Body& body, const Visit& visit) {
  for (auto& operation : body) {
    if (auto* scaling = std::get_if<Scaling>(&operation))
      std::ranges::for_each(scaling->factors, visit);
    if (auto* codelet = std::get_if<FixedCodelet>(&operation))
      std::ranges::for_each(codelet->factors, visit);
  }
}

/// The loop nest with one loop replaced by others, and its variable by an index in theirs.
LoopNest with_loop_replaced(LoopNest nest, Variable variable, std::vector<Loop> loops,
                            const Index& value) {
  std::erase_if(loops, [](const Loop& loop) { return loop.extent == 1; });
  const auto old =
      std::ranges::find_if(nest.loops, [&](const Loop& loop) { return loop.variable == variable; });
  nest.loops.insert(nest.loops.erase(old), loops.begin(), loops.end());
  substitute(nest, [&](Variable v) { return v == variable ? std::optional(value) : std::nullopt; });
  return nest;
}

}  // namespace

double ThreadPartition::load() const {
  Size most = 0;
  for (Size share = 0; share < shares(); ++share)
    most = std::max(most, bounds[share + 1] - bounds[share]);
  return static_cast<double>(most) / static_cast<double>(bounds.back());
}

Size trips_of(std::span<const Loop> loops) {
  Size trips = 1;
  for (const Loop& loop : loops) trips *= loop.trips();
  return trips;
}

const Loop* threaded_loop(std::span<const Loop> loops) {
  for (const Loop& loop : loops) {
    if (loop.kind == LoopKind::Threads) return &loop;
  }
  return nullptr;
}

Variable LoopNest::free_variable() const {
  auto next = static_cast<Variable>(outer.size());
  for (const Loop& loop : loops) next = std::max(next, loop.variable + 1);
  return next;
}

std::vector<BufferId> Stage::sources() const {
  std::vector<BufferId> all{source};
  for (const LoopNest& nest : nests) {
    for_each_operand(nest.body, [&](const Operand& operand) {
      if (std::ranges::count(all, operand.buffer) == 0) all.push_back(operand.buffer);
    });
  }
  return all;
}

bool LoopNest::has_map() const {
  return std::ranges::any_of(
      body, [](const Operation& each) { return std::holds_alternative<PointwiseMap>(each); });
}

bool Buffer::has_even_pitch() const {
  const auto is_even = [](const ArrayMap& input) { return input.distance() % 2 == 0; };
  return pitch % 2 == 0 && (!map || std::ranges::all_of(map->inputs, is_even));
}

Size Buffer::footprint() const {
  if (layout.period > 0) return length + (length - 1) / layout.period * layout.gap;
  return layout.kind == Layout::Kind::Blocked ? round_up(length, 2 * count_of(layout.places))
                                              : length;
}

std::pair<Size, Index> Buffer::in_array(const Index& address) const {
  const Size array =
      map ? std::clamp<Size>(address.lowest() / map->length, 0, map->arrays() - 1) : 0;
  return {array, array == 0 ? address : address - array * map.value().length};
}

// A layout is chosen only if every loop steps through whole blocks or whole values of it, so it
// rearranges the constant alone.
Index Buffer::address(const Index& index) const {
  if (layout.period > 0) return index + divide(index, layout.period).quotient * layout.gap;
  if (layout.kind == Layout::Kind::Interleaved) return index;
  const Size value = index.constant() / 2, part = index.constant() % 2;
  if (layout.kind == Layout::Kind::Planar) return divide(index, 2).quotient + part * (length / 2);
  const Size block = count_of(layout.places);
  return index +
         ((value / block * 2 + part) * block + layout.places[value % block] - index.constant());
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
  const auto loop =
      std::ranges::find_if(nest.loops, [&](const Loop& each) { return each.variable == variable; });
  ensure(loop != nest.loops.end(), "every variable has a loop");
  return *loop;
}

std::vector<CountedLaunch> launches_of(const std::vector<Step>& steps) {
  std::vector<CountedLaunch> all;
  visit_launches(steps, 1, [&](const OuterLoop* each, Size count) {
    all.push_back({each, count});
  });
  return all;
}

std::vector<OuterLoop*> launch_loops_of(std::vector<Step>& steps) {
  std::vector<OuterLoop*> all;
  visit_launches(steps, 1, [&](OuterLoop* each, Size) { all.push_back(each); });
  return all;
}

Size GpuKernel::threads() const {
  return std::ranges::max(loops, {}, [](const OuterLoop* each) { return each->block.threads; })
      ->block.threads;
}

Size GpuKernel::shared_length() const {
  return std::ranges::max(loops, {},
                          [](const OuterLoop* each) { return each->block.shared_length; })
      ->block.shared_length;
}

Size GpuKernel::resident() const {
  return std::ranges::min(loops, {}, [](const OuterLoop* each) { return each->block.resident; })
      ->block.resident;
}

std::vector<GpuKernel> kernels_of(const std::vector<Step>& steps) {
  std::vector<GpuKernel> all;
  visit_launches(steps, 1, [&](const OuterLoop* each, Size count) {
    if (!each->block.joins) all.push_back({{}, count});
    all.back().loops.push_back(each);
  });
  return all;
}

int rounds_of(const Step& step) {
  if (const auto* outer = std::get_if<OuterLoop>(&step.value))
    return outer->loop.partition.rounds();
  int rounds = 1;
  for (const LoopNest& nest : std::get<Stage>(step.value).nests) {
    for (const Loop& loop : nest.loops) rounds = std::max(rounds, loop.partition.rounds());
  }
  return rounds;
}

void for_each_index(const std::vector<Operation>& body,
                    const std::function<void(const Index&)>& visit) {
  for_each_operand(body, [&](const Operand& operand) { visit(operand.index); });
  for_each_factor(body, [&](const Scale& scale) {
    for (const Scale::Root& root : scale.roots) visit(root.a), visit(root.b);
    for (const Scale::Entry& entry : scale.entries) visit(entry.index);
  });
}

bool body_depends_on(const LoopNest& nest, Variable variable) {
  bool depends = false;
  for_each_index(nest.body, [&](const Index& index) { depends |= index.depends_on(variable); });
  return depends;
}

void substitute(LoopNest& nest, const Substitution& replacement) {
  for_each_operand(nest.body,
                   [&](Operand& each) { each.index = each.index.substitute(replacement); });
  for (std::vector<Access>* accesses : {&nest.gather, &nest.scatter}) {
    for (Access& access : *accesses) {
      if (access) access = access->substitute(replacement);
    }
  }
  for_each_factor(nest.body, [&](Scale& factor) { factor = factor.substitute(replacement); });
}

std::vector<LoopNest> refine(const LoopNest& nest, const Refinement& refinement) {
  const Variable v = refinement.variable;
  const Size at = refinement.at, extent = loop_of(nest, v).extent;
  std::vector<LoopNest> nests;
  if (refinement.kind == Refinement::Kind::Split) {
    const Variable upper = nest.free_variable();
    nests.push_back(
        with_loop_replaced(nest, v, {{upper, extent / at}, {v, at, loop_of(nest, v).step}},
                           Index::variable(upper, extent / at) * at + Index::variable(v, at)));
  } else {
    nests.push_back(with_loop_replaced(nest, v, {{v, at}}, Index::variable(v, at)));
    nests.push_back(
        with_loop_replaced(nest, v, {{v, extent - at}}, Index::variable(v, extent - at) + at));
  }
  return nests;
}

Substitution at_lane(const LoopNest& nest, const Lane& lane) {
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
  for (std::vector<Index>& lanes : result) lanes.reserve(nest.lanes.size());
  for (const Lane& lane : nest.lanes) {
    const Substitution substitution = at_lane(nest, lane);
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
