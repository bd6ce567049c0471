#include "rewrite/units.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>

namespace volute {
namespace {

constexpr Size anywhere = std::numeric_limits<Size>::max();

Region region_of(const Run& run, VectorId id) {
  const Vector& vector = run.program.vectors[id];
  if (run.is_inner(id))
    return {id, Storage::Shared, 0, vector.map ? round_up(vector.length, 2) : 0};
  if (!vector.map) return {id, Storage::Work, 0, round_up(vector.length, 2)};
  return {id, id == Program::input ? Storage::Input : Storage::Output, 0, vector.map->batch.stride};
}

/// Gives the variables the numbers that grid.hpp lays down.
void renumber(Piece& piece, const std::vector<Variable>& digits) {
  const Piece old = piece;
  const auto number = [&](Variable v) {
    const auto digit = std::find(digits.begin(), digits.end(), v);
    return static_cast<Variable>(digit - digits.begin()) + (digit == digits.end() ? 1 + v : 0);
  };
  substitute(piece, [&](Variable v) { return Index::variable(number(v), loop_of(old, v).extent); });
  for (Loop& loop : piece.loops) loop.variable = number(loop.variable);
}

/// The ports of the first unit.
std::vector<Port> without_digits(std::vector<Port> ports, Variable digits) {
  for (Port& port : ports) {
    if (port)
      port = port->substitute(
          [&](Variable v) { return v < digits ? std::optional(Index(0)) : std::nullopt; });
  }
  return ports;
}

/// Lets a copy of single reals take two at a time, where they are aligned pairs on both sides.
void widen_copy(Piece& piece, const BlockStage& stage, Variable digits) {
  if (!piece.kernel.empty() || piece.gather.size() != 1 || !piece.gather[0] ||
      stage.source.pitch % 2 != 0 || stage.target.pitch % 2 != 0)
    return;
  for (Loop& loop : piece.loops) {
    const Index along = Index::variable(loop.variable, loop.extent);
    if (loop.variable < digits || loop.extent % 2 != 0 || !(*piece.gather[0] - along).is_even() ||
        !(piece.scatter[0].value() - along).is_even() ||
        common_stride(piece.gather, loop.variable) != 1 ||
        common_stride(piece.scatter, loop.variable) != 1)
      continue;
    loop.extent /= 2;
    for (std::vector<Port>* ports : {&piece.gather, &piece.scatter}) {
      const Index first =
          ports->front().value() - along + Index::variable(loop.variable, loop.extent) * 2;
      *ports = {first, first + 1};
    }
    return;
  }
}

std::vector<Access> accesses_of(const std::vector<Port>& ports, const Region& region,
                                const Vector& vector) {
  std::vector<Access> accesses;
  for (Size port = 0; port < count_of(ports); ++port) {
    if (!ports[port]) continue;
    const bool second =
        vector.map && vector.map->split && ports[port]->lowest() >= vector.map->length;
    accesses.push_back({*ports[port] - (second ? vector.map->length : 0), second ? 1 : 0, {port}});
  }
  if (region.pitch % 2 != 0) return accesses;
  std::multimap<Size, Access*> evens;
  for (Access& access : accesses) {
    if (access.index.is_even()) evens.emplace(access.index.constant(), &access);
  }
  for (Access& odd : accesses) {
    const auto [first, last] = evens.equal_range(odd.index.constant() - 1);
    const auto twin = std::find_if(first, last, [&](const auto& even) {
      return even.second->array == odd.array && same_terms(even.second->index, odd.index);
    });
    if (twin == last) continue;
    twin->second->ports.push_back(odd.ports.front());
    odd.ports.clear();
    evens.erase(twin);
  }
  std::erase_if(accesses, [](const Access& access) { return access.ports.empty(); });
  return accesses;
}

/// How far a step of a loop, or from one unit to the next, moves the accesses. One that moves none
/// of them counts as far, since it adds nothing to a request.
Size step_in(const std::vector<Access>& accesses, const Region& region, Variable variable,
             Variable unit) {
  if (variable == unit && region.is_shared()) return anywhere;
  if (variable == unit && unit == 0) return region.pitch > 0 ? region.pitch : anywhere;
  const Variable moving = variable == unit ? 0 : variable;
  Size farthest = 0;
  for (const Access& access : accesses) {
    // What a table or a division hides is mostly an order of neighbouring values.
    farthest =
        std::max(farthest, access.index.hides(moving) ? 2 * count_of(access.ports)
                                                      : std::abs(access.index.stride(moving)));
  }
  return farthest > 0 ? farthest : anywhere;
}

/// Neighbouring threads take neighbouring places: in global memory if the stage goes there. The
/// piece's loops take the same order, which its tables follow.
void seat(Task& task, const BlockStage& stage, const std::vector<Size>& digits) {
  const auto unit = static_cast<Variable>(digits.size());
  task.seats = {{unit, 1}};
  std::copy_if(task.piece.loops.begin(), task.piece.loops.end(), std::back_inserter(task.seats),
               [&](const Loop& loop) { return loop.variable > unit && loop.extent > 1; });
  const auto steps = [&](const Loop& loop) -> std::pair<Size, Size> {
    const Size read = step_in(task.loads, stage.source, loop.variable, unit),
               written = step_in(task.stores, stage.target, loop.variable, unit);
    if (stage.source.is_shared() == stage.target.is_shared())
      return {std::min(read, written), written};
    return stage.source.is_shared() ? std::pair(written, read) : std::pair(read, written);
  };
  std::stable_sort(task.seats.begin(), task.seats.end(),
                   [&](const Loop& a, const Loop& b) { return steps(a) > steps(b); });
  task.piece.loops.clear();
  for (const Loop& loop : task.seats) {
    if (loop.variable != unit) task.piece.loops.push_back(loop);
    for (Variable digit = unit - 1; loop.variable == unit && digit >= 0; --digit)
      task.piece.loops.push_back({digit, digits[digit]});
  }
}

void add_task(BlockStage& stage, Piece piece, const Program& program,
              const std::vector<Size>& digits) {
  widen_copy(piece, stage, static_cast<Variable>(digits.size()));
  Task task{piece, accesses_of(piece.gather, stage.source, program.vectors[stage.source.vector]),
            accesses_of(piece.scatter, stage.target, program.vectors[stage.target.vector])};
  seat(task, stage, digits);
  stage.tasks.push_back(std::move(task));
}

BlockStage without_tasks(const Run& run, const Stage& stage) {
  return {stage.label, stage.choices, region_of(run, stage.source), region_of(run, stage.target)};
}

}  // namespace

std::optional<Launch> in_units(const Run& run, std::vector<Strand> strands) {
  // Neighbouring units are neighbours in memory.
  const auto nearest = [](const Strand& strand) {
    return std::min(strand.strides.front(), strand.strides.back());
  };
  std::stable_sort(strands.begin(), strands.end(),
                   [&](const Strand& a, const Strand& b) { return nearest(a) < nearest(b); });
  // A unit that overwrites the input has to keep to the places that it has read.
  const bool overwrites = run.program.in_place && run.stages.front()->source == Program::input &&
                          run.stages.back()->target == Program::output;
  Launch launch;
  for (const Strand& strand : strands) {
    if (overwrites && strand.strides.front() != strand.strides.back()) return std::nullopt;
    launch.digits.push_back(strand.extent);
  }
  const auto keeps_to_unit = [&](std::vector<Port>& ports, const Region& region,
                                 std::size_t vector) {
    std::vector<Port> dense = without_digits(ports, launch.unit_variable());
    if (!close_up(dense, strands, vector)) return !region.is_shared() && !overwrites;
    if (region.is_shared()) ports = std::move(dense);
    return true;
  };

  std::size_t pieces = 0;
  for (std::size_t i = 0; i < run.stages.size(); ++i) {
    BlockStage& stage = launch.stages.emplace_back(without_tasks(run, *run.stages[i]));
    for (Piece piece : run.stages[i]->pieces) {
      const std::optional<std::vector<Variable>> digits = split_out(piece, strands, pieces++);
      if (!digits) return std::nullopt;
      renumber(piece, *digits);
      if (!keeps_to_unit(piece.gather, stage.source, i) ||
          !keeps_to_unit(piece.scatter, stage.target, i + 1))
        return std::nullopt;
      add_task(stage, std::move(piece), run.program, launch.digits);
    }
  }
  return launch;
}

Launch in_iterations(const Program& program, const Stage& stage, const Piece& piece) {
  Launch launch;
  std::vector<Variable> digits;
  for (auto loop = piece.loops.rbegin(); loop != piece.loops.rend(); ++loop) {
    digits.push_back(loop->variable);
    launch.digits.push_back(loop->extent);
  }
  Piece renumbered = piece;
  renumber(renumbered, digits);
  launch.stages = {without_tasks({program, {}, [](VectorId) { return false; }}, stage)};
  add_task(launch.stages.front(), std::move(renumbered), program, launch.digits);
  return launch;
}

}  // namespace volute
