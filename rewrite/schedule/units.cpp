#include "rewrite/schedule/units.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>

namespace volute {
namespace {

constexpr Size anywhere = std::numeric_limits<Size>::max();

Region region_of(const Run& run, BufferId id) {
  const Buffer& buffer = run.program.buffers[id];
  if (run.is_inner(id))
    return {id, Storage::Shared, 0, buffer.map ? round_up(buffer.length, 2) : 0};
  if (!buffer.map) return {id, Storage::Work, 0, round_up(buffer.length, 2)};
  return {id, id == Program::input ? Storage::Input : Storage::Output, 0, buffer.map->batch.stride};
}

/// Gives the variables the numbers that grid.hpp lays down.
void renumber(LoopNest& nest, const std::vector<Variable>& digits) {
  const LoopNest old = nest;
  const auto number = [&](Variable v) {
    const auto digit = std::find(digits.begin(), digits.end(), v);
    return static_cast<Variable>(digit - digits.begin()) + (digit == digits.end() ? 1 + v : 0);
  };
  substitute(nest, [&](Variable v) { return Index::variable(number(v), loop_of(old, v).extent); });
  for (Loop& loop : nest.loops) loop.variable = number(loop.variable);
}

/// The accesses of the first unit.
std::vector<Access> without_digits(std::vector<Access> accesses, Variable digits) {
  for (Access& access : accesses) {
    if (access)
      access = access->substitute(
          [&](Variable v) { return v < digits ? std::optional(Index(0)) : std::nullopt; });
  }
  return accesses;
}

/// Lets a copy of single reals take two at a time, where they are aligned pairs on both sides.
void widen_copy(LoopNest& nest, const BlockStage& stage, Variable digits) {
  if (!nest.body.empty() || nest.gather.size() != 1 || !nest.gather[0] ||
      stage.source.pitch % 2 != 0 || stage.target.pitch % 2 != 0)
    return;
  for (Loop& loop : nest.loops) {
    const Index along = Index::variable(loop.variable, loop.extent);
    if (loop.variable < digits || loop.extent % 2 != 0 || !(*nest.gather[0] - along).is_even() ||
        !(nest.scatter[0].value() - along).is_even() ||
        common_stride(nest.gather, loop.variable) != 1 ||
        common_stride(nest.scatter, loop.variable) != 1)
      continue;
    loop.extent /= 2;
    for (std::vector<Access>* accesses : {&nest.gather, &nest.scatter}) {
      const Index first =
          accesses->front().value() - along + Index::variable(loop.variable, loop.extent) * 2;
      *accesses = {first, first + 1};
    }
    return;
  }
}

std::vector<Transfer> transfers_of(const std::vector<Access>& accesses, const Region& region,
                                   const Buffer& buffer) {
  std::vector<Transfer> transfers;
  for (Size access = 0; access < count_of(accesses); ++access) {
    if (!accesses[access]) continue;
    const bool second =
        buffer.map && buffer.map->split && accesses[access]->lowest() >= buffer.map->length;
    transfers.push_back(
        {*accesses[access] - (second ? buffer.map->length : 0), second ? 1 : 0, {access}});
  }
  if (region.pitch % 2 != 0) return transfers;
  std::multimap<Size, Transfer*> evens;
  for (Transfer& transfer : transfers) {
    if (transfer.index.is_even()) evens.emplace(transfer.index.constant(), &transfer);
  }
  for (Transfer& odd : transfers) {
    const auto [first, last] = evens.equal_range(odd.index.constant() - 1);
    const auto twin = std::find_if(first, last, [&](const auto& even) {
      return even.second->array == odd.array && same_terms(even.second->index, odd.index);
    });
    if (twin == last) continue;
    twin->second->accesses.push_back(odd.accesses.front());
    odd.accesses.clear();
    evens.erase(twin);
  }
  std::erase_if(transfers, [](const Transfer& transfer) { return transfer.accesses.empty(); });
  return transfers;
}

/// How far a step of a loop, or from one unit to the next, moves the accesses. One that moves none
/// of them counts as far, since it adds nothing to a request.
Size step_in(const std::vector<Transfer>& transfers, const Region& region, Variable variable,
             Variable unit) {
  if (variable == unit && region.is_shared()) return anywhere;
  if (variable == unit && unit == 0) return region.pitch > 0 ? region.pitch : anywhere;
  const Variable moving = variable == unit ? 0 : variable;
  Size farthest = 0;
  for (const Transfer& transfer : transfers) {
    // What a table or a division hides is mostly an order of neighbouring values.
    farthest =
        std::max(farthest, transfer.index.hides(moving) ? 2 * count_of(transfer.accesses)
                                                        : std::abs(transfer.index.stride(moving)));
  }
  return farthest > 0 ? farthest : anywhere;
}

/// Neighbouring threads take neighbouring places: in global memory if the stage goes there. The
/// loop nest's loops take the same order, which its tables follow.
void thread_loop(Task& task, const BlockStage& stage, const std::vector<Size>& digits) {
  const auto unit = static_cast<Variable>(digits.size());
  task.thread_loops = {{unit, 1}};
  std::copy_if(task.nest.loops.begin(), task.nest.loops.end(),
               std::back_inserter(task.thread_loops),
               [&](const Loop& loop) { return loop.variable > unit && loop.extent > 1; });
  const auto steps = [&](const Loop& loop) -> std::pair<Size, Size> {
    const Size read = step_in(task.loads, stage.source, loop.variable, unit),
               written = step_in(task.stores, stage.target, loop.variable, unit);
    if (stage.source.is_shared() == stage.target.is_shared())
      return {std::min(read, written), written};
    return stage.source.is_shared() ? std::pair(written, read) : std::pair(read, written);
  };
  std::stable_sort(task.thread_loops.begin(), task.thread_loops.end(),
                   [&](const Loop& a, const Loop& b) { return steps(a) > steps(b); });
  task.nest.loops.clear();
  for (const Loop& loop : task.thread_loops) {
    if (loop.variable != unit) task.nest.loops.push_back(loop);
    for (Variable digit = unit - 1; loop.variable == unit && digit >= 0; --digit)
      task.nest.loops.push_back({digit, digits[digit]});
  }
}

void add_task(BlockStage& stage, LoopNest nest, const Program& program,
              const std::vector<Size>& digits) {
  widen_copy(nest, stage, static_cast<Variable>(digits.size()));
  Task task{nest, transfers_of(nest.gather, stage.source, program.buffers[stage.source.buffer]),
            transfers_of(nest.scatter, stage.target, program.buffers[stage.target.buffer])};
  thread_loop(task, stage, digits);
  stage.tasks.push_back(std::move(task));
}

BlockStage without_tasks(const Run& run, const Stage& stage) {
  return {stage.label, stage.schedule, region_of(run, stage.source), region_of(run, stage.target)};
}

}  // namespace

std::optional<Launch> in_units(const Run& run, std::vector<ParallelDim> dims) {
  // Neighbouring units are neighbours in memory.
  const auto nearest = [](const ParallelDim& dim) {
    return std::min(dim.strides.front(), dim.strides.back());
  };
  std::stable_sort(dims.begin(), dims.end(), [&](const ParallelDim& a, const ParallelDim& b) {
    return nearest(a) < nearest(b);
  });
  // A unit that overwrites the input has to keep to the places that it has read.
  const bool overwrites = run.program.in_place && run.stages.front()->source == Program::input &&
                          run.stages.back()->target == Program::output;
  Launch launch;
  for (const ParallelDim& dim : dims) {
    if (overwrites && dim.strides.front() != dim.strides.back()) return std::nullopt;
    launch.digits.push_back(dim.extent);
  }
  const auto keeps_to_unit = [&](std::vector<Access>& accesses, const Region& region,
                                 std::size_t buffer) {
    std::vector<Access> dense = without_digits(accesses, launch.unit_variable());
    if (!close_up(dense, dims, buffer)) return !region.is_shared() && !overwrites;
    if (region.is_shared()) accesses = std::move(dense);
    return true;
  };

  std::size_t nests = 0;
  for (std::size_t i = 0; i < run.stages.size(); ++i) {
    BlockStage& stage = launch.stages.emplace_back(without_tasks(run, *run.stages[i]));
    for (LoopNest nest : run.stages[i]->nests) {
      const std::optional<std::vector<Variable>> digits = split_out(nest, dims, nests++);
      if (!digits) return std::nullopt;
      renumber(nest, *digits);
      if (!keeps_to_unit(nest.gather, stage.source, i) ||
          !keeps_to_unit(nest.scatter, stage.target, i + 1))
        return std::nullopt;
      add_task(stage, std::move(nest), run.program, launch.digits);
    }
  }
  return launch;
}

Launch in_iterations(const Program& program, const Stage& stage, const LoopNest& nest) {
  Launch launch;
  std::vector<Variable> digits;
  for (auto loop = nest.loops.rbegin(); loop != nest.loops.rend(); ++loop) {
    digits.push_back(loop->variable);
    launch.digits.push_back(loop->extent);
  }
  LoopNest renumbered = nest;
  renumber(renumbered, digits);
  launch.stages = {without_tasks({program, {}, [](BufferId) { return false; }}, stage)};
  add_task(launch.stages.front(), std::move(renumbered), program, launch.digits);
  return launch;
}

}  // namespace volute
