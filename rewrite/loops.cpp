#include "rewrite/loops.hpp"

#include "formula/error.hpp"

namespace volute {
namespace {

template <class Steps, class Stages>
void collect_stages(Steps& steps, Stages& stages) {
  for (auto& step : steps) {
    if (auto* stage = std::get_if<Stage>(&step.value)) {
      stages.push_back(stage);
    } else {
      collect_stages(std::get<Nest>(step.value).body, stages);
    }
  }
}

/// The piece with one loop replaced by others, and its variable by an index in theirs.
Piece with_loop_replaced(Piece piece, Variable variable, std::vector<Loop> loops,
                         const Index& value) {
  std::erase_if(loops, [](const Loop& loop) { return loop.extent == 1; });
  const auto old = std::find_if(piece.loops.begin(), piece.loops.end(),
                                [&](const Loop& loop) { return loop.variable == variable; });
  piece.loops.insert(piece.loops.erase(old), loops.begin(), loops.end());
  substitute(piece,
             [&](Variable v) { return v == variable ? std::optional(value) : std::nullopt; });
  return piece;
}

}  // namespace

std::pair<Size, Size> Sharing::range(Size share, int round) const {
  const Size seam = bounds[share + 1] - held_back;
  return round == 0 ? std::pair(bounds[share], seam) : std::pair(seam, bounds[share + 1]);
}

double Sharing::load() const {
  Size most = 0;
  for (Size share = 0; share < shares(); ++share)
    most = std::max(most, bounds[share + 1] - bounds[share]);
  return static_cast<double>(most) / static_cast<double>(bounds.back());
}

Size Piece::trips() const {
  Size total = 1;
  for (const Loop& loop : loops) total *= loop.trips();
  return total;
}

Variable Piece::free_variable() const {
  Variable next = tile ? tile->variable + 1 : 0;
  for (const Loop& loop : loops) next = std::max(next, loop.variable + 1);
  return next;
}

Size Vector::footprint() const {
  return layout.kind == Layout::Kind::Blocked ? round_up(length, 2 * count_of(layout.places))
                                              : length;
}

// A layout is chosen only if every loop steps through whole blocks or whole values of it, so it
// rearranges the constant alone.
Index Vector::address(const Index& index) const {
  if (layout.kind == Layout::Kind::Interleaved) return index;
  const Size value = index.constant() / 2, part = index.constant() % 2;
  if (layout.kind == Layout::Kind::Planar) return divide(index, 2).quotient + part * (length / 2);
  const Size block = count_of(layout.places);
  return index +
         ((value / block * 2 + part) * block + layout.places[value % block] - index.constant());
}

void add_diagonals(std::vector<Vector>& vectors, const std::vector<NamedDiagonal>& diagonals) {
  for (const NamedDiagonal& each : diagonals)
    vectors.push_back({.length = each.reals(),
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

const Loop& loop_of(const Piece& piece, Variable variable) {
  const auto loop = std::find_if(piece.loops.begin(), piece.loops.end(),
                                 [&](const Loop& each) { return each.variable == variable; });
  ensure(loop != piece.loops.end(), "every variable has a loop");
  return *loop;
}

int rounds_of(const Step& step) {
  if (const auto* nest = std::get_if<Nest>(&step.value))
    return nest->sharing ? nest->sharing->rounds() : 1;
  int rounds = 1;
  for (const Piece& piece : std::get<Stage>(step.value).pieces)
    rounds = std::max(rounds, piece.sharing ? piece.sharing->rounds() : 1);
  return rounds;
}

bool scales_depend_on(const Piece& piece, Variable variable) {
  return std::any_of(piece.kernel.begin(), piece.kernel.end(), [&](const Operation& operation) {
    const auto* scaling = std::get_if<Scaling>(&operation);
    return scaling != nullptr &&
           std::any_of(scaling->factors.begin(), scaling->factors.end(),
                       [&](const Scale& scale) { return scale.depends_on(variable); });
  });
}

void substitute(Piece& piece, const Index::Substitution& replacement) {
  for (std::vector<Port>* ports : {&piece.gather, &piece.scatter}) {
    for (Port& port : *ports) {
      if (port) port = port->substitute(replacement);
    }
  }
  for (Operation& operation : piece.kernel) {
    if (auto* scaling = std::get_if<Scaling>(&operation)) {
      for (Scale& factor : scaling->factors) factor = factor.substitute(replacement);
    }
  }
}

std::vector<Piece> refine(const Piece& piece, const Refinement& refinement) {
  const Variable v = refinement.variable;
  const Size at = refinement.at, extent = loop_of(piece, v).extent;
  std::vector<Piece> pieces;
  if (refinement.kind == Refinement::Kind::Split) {
    const Variable upper = piece.free_variable();
    pieces.push_back(
        with_loop_replaced(piece, v, {{upper, extent / at}, {v, at}},
                           Index::variable(upper, extent / at) * at + Index::variable(v, at)));
  } else {
    pieces.push_back(with_loop_replaced(piece, v, {{v, at}}, Index::variable(v, at)));
    pieces.push_back(
        with_loop_replaced(piece, v, {{v, extent - at}}, Index::variable(v, extent - at) + at));
  }
  return pieces;
}

Index::Substitution at_lane(const Piece& piece, const Lane& lane) {
  return [&piece, &lane](Variable variable) -> std::optional<Index> {
    for (const auto& [digit, offset] : lane) {
      if (digit != variable) continue;
      const Loop& loop = loop_of(piece, variable);
      return Index::variable(variable, loop.extent - loop.step + 1) + offset;
    }
    return std::nullopt;
  };
}

std::vector<std::vector<Index>> addresses(const Piece& piece, const std::vector<Port>& ports,
                                          const Vector& vector) {
  std::vector<std::vector<Index>> result(ports.size());
  for (const Lane& lane : piece.lanes) {
    const Index::Substitution substitution = at_lane(piece, lane);
    for (std::size_t port = 0; port < ports.size(); ++port) {
      if (ports[port])
        result[port].push_back(vector.address(ports[port]->substitute(substitution)));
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
