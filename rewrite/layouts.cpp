#include <algorithm>
#include <numeric>
#include <utility>

#include "rewrite/lanes.hpp"
#include "rewrite/passes.hpp"

namespace volute {
namespace {

/// One side of a piece.
struct VectorUse {
  const Stage* stage;
  const Piece* piece;
  const std::vector<Port>* ports;
};

/// Whether every loop moves every port by a multiple of `unit` reals.
bool steps_by(const VectorUse& access, Size unit) {
  const auto whole = [&](const Term& term) {
    for (const Loop& loop : access.piece->loops) {
      if (term.opaque || loop.variable != term.variable || loop.overlaps()) continue;
      return loop.trips() == 1 || term.coefficient * loop.step % unit == 0;
    }
    return term.coefficient % unit == 0;
  };
  return std::all_of(access.ports->begin(), access.ports->end(), [&](const Port& port) {
    return !port || std::all_of(port->terms().begin(), port->terms().end(), whole);
  });
}

/// Whether the lanes that take consecutive values start where a unit does.
bool is_aligned(const VectorUse& access, Size unit) {
  const Piece& piece = *access.piece;
  if (piece.lanes.size() == 1) return true;
  const Variable variable = piece.lanes.front().front().first;
  const Size span = std::min(unit, 2 * count_of(piece.lanes));
  return std::all_of(access.ports->begin(), access.ports->end(), [&](const Port& port) {
    const Size stride = port ? port->stride(variable) : 0;
    return std::abs(stride) != 2 || (port->constant() / 2 + (stride < 0 ? 1 : 0)) * 2 % span == 0;
  });
}

/// A layout whose smallest repeating unit has `unit` reals suits an access that asks for it, steps
/// through whole units, and does not want the parts of several values side by side.
bool suit(const std::vector<VectorUse>& accesses, Choice choice, Size unit) {
  return std::all_of(accesses.begin(), accesses.end(), [&](const VectorUse& access) {
    const Piece& piece = *access.piece;
    return access.stage->choices.has(choice) && steps_by(access, unit) &&
           is_aligned(access, unit) && (!piece.paired || piece.lanes.size() == 1);
  });
}

/// The greatest divisor of all distances by which nests move a vector; 0 if none does.
Size unit_of_moves(const Program& program, VectorId id) {
  Size unit = 0;
  for (const Step& step : program.steps) {
    const auto* nest = std::get_if<Nest>(&step.value);
    if (nest == nullptr) continue;
    for (const auto& [moved, advance] : nest->advances) {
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
  std::vector<std::vector<VectorUse>> accesses(program.vectors.size());
  for (const Stage* stage : stages_of(std::as_const(program.steps))) {
    for (const Piece& piece : stage->pieces) {
      accesses[stage->source].push_back({stage, &piece, &piece.gather});
      accesses[stage->target].push_back({stage, &piece, &piece.scatter});
    }
  }
  for (std::size_t id = Program::output + 1; id < program.vectors.size(); ++id) {
    Vector& vector = program.vectors[id];
    Size width = 1;
    for (const VectorUse& access : accesses[id]) {
      if (!access.piece->paired) width = std::max(width, access.piece->width());
    }
    if (vector.domain != Domain::Complex || width == 1) continue;
    const Size moves = unit_of_moves(program, static_cast<VectorId>(id));
    if (moves % (2 * width) == 0 && suit(accesses[id], Choice::Blocked, 2 * width)) {
      vector.layout =
          blocked(width, accesses[id].front().stage->choices.has(Choice::Planar), target);
    } else if (moves == 0 && suit(accesses[id], Choice::Planar, 2)) {
      vector.layout = {Layout::Kind::Planar};
    }
  }
}

}  // namespace volute
