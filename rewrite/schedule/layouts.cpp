#include <algorithm>
#include <numeric>
#include <utility>

#include "rewrite/passes.hpp"
#include "rewrite/schedule/vectorise.hpp"

namespace volute {
namespace {

/// One side of a loop nest.
struct BufferUse {
  const Stage* stage;
  const LoopNest* nest;
  const std::vector<Access>* accesses;
};

/// Whether every loop moves every access by a multiple of `unit` reals.
bool steps_by(const BufferUse& use, Size unit) {
  const auto whole = [&](const Term& term) {
    for (const Loop& loop : use.nest->loops) {
      if (term.opaque || loop.variable != term.variable || loop.overlaps()) continue;
      return loop.trips() == 1 || term.coefficient * loop.step % unit == 0;
    }
    return term.coefficient % unit == 0;
  };
  return std::all_of(use.accesses->begin(), use.accesses->end(), [&](const Access& access) {
    return !access || std::all_of(access->terms().begin(), access->terms().end(), whole);
  });
}

/// Whether the lanes that take consecutive values start where a unit does.
bool is_aligned(const BufferUse& use, Size unit) {
  const LoopNest& nest = *use.nest;
  if (nest.lanes.size() == 1) return true;
  const Variable variable = nest.lanes.front().front().first;
  const Size span = std::min(unit, 2 * count_of(nest.lanes));
  return std::all_of(use.accesses->begin(), use.accesses->end(), [&](const Access& access) {
    const Size stride = access ? access->stride(variable) : 0;
    return std::abs(stride) != 2 || (access->constant() / 2 + (stride < 0 ? 1 : 0)) * 2 % span == 0;
  });
}

/// A layout whose smallest repeating unit has `unit` reals suits an access that asks for it, steps
/// through whole units, and does not want the parts of several values side by side.
bool suit(const std::vector<BufferUse>& uses, Choice choice, Size unit) {
  return std::all_of(uses.begin(), uses.end(), [&](const BufferUse& use) {
    const LoopNest& nest = *use.nest;
    return use.stage->schedule.has(choice) && steps_by(use, unit) && is_aligned(use, unit) &&
           (!nest.paired || nest.lanes.size() == 1);
  });
}

/// The greatest divisor of all distances by which outer loops move a buffer; 0 if none does.
Size unit_of_moves(const Program& program, BufferId id) {
  Size unit = 0;
  for (const Step& step : program.steps) {
    const auto* outer_loop = std::get_if<OuterLoop>(&step.value);
    if (outer_loop == nullptr) continue;
    for (const auto& [moved, advance] : outer_loop->advances) {
      for (const Term& term : advance.terms())
        unit = std::gcd(unit, moved == id ? term.coefficient : 0);
    }
  }
  return unit;
}

Layout blocked(Size width, bool natural_order, const Target& target) {
  const std::vector<Size> order = deinterleaved_order(width, target);
  Layout layout{Layout::Kind::Blocked, std::vector<Size>(width)};
  for (Size place = 0; place < width; ++place)
    layout.places[natural_order ? place : order[place]] = place;
  return layout;
}

}  // namespace

void choose_layouts(Program& program, const Target& target) {
  std::vector<std::vector<BufferUse>> uses(program.buffers.size());
  for (const Stage* stage : stages_of(std::as_const(program.steps))) {
    for (const LoopNest& nest : stage->nests) {
      uses[stage->source].push_back({stage, &nest, &nest.gather});
      uses[stage->target].push_back({stage, &nest, &nest.scatter});
    }
  }
  for (std::size_t id = Program::output + 1; id < program.buffers.size(); ++id) {
    Buffer& buffer = program.buffers[id];
    Size width = 1;
    for (const BufferUse& use : uses[id]) {
      if (!use.nest->paired) width = std::max(width, use.nest->width());
    }
    if (buffer.domain != Domain::Complex || width == 1) continue;
    const Size moves = unit_of_moves(program, static_cast<BufferId>(id));
    if (moves % (2 * width) == 0 && suit(uses[id], Choice::Blocked, 2 * width)) {
      buffer.layout = blocked(width, uses[id].front().stage->schedule.has(Choice::Planar), target);
    } else if (moves == 0 && suit(uses[id], Choice::Planar, 2)) {
      buffer.layout = {Layout::Kind::Planar};
    }
  }
}

}  // namespace volute
