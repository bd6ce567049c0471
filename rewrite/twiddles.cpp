// With a = a' + a" and b = b' + b", where only a' and b' depend on the slow variables,
//
//     ω^(ab) = ω^(a'b + a"b') · ω^(a"b").
//
// The first factor is the same all along a fast loop, and the second the same in every trip of a
// slow one.
#include <algorithm>

#include "rewrite/passes.hpp"

namespace volute {
namespace {

/// A smaller table stays in the cache, where a second multiplication would cost more than it saves.
constexpr Size largest_kept_bytes = Caches::second_level_bytes / 8;
constexpr Size least_shrinkage = 4;
/// A fast loop fills the widest vector.
constexpr Size shortest_fast_loop = 16;

constexpr int fast_table = 0;
constexpr int slow_table = 1;

using Variables = std::vector<Variable>;

template <class Dependent>
bool depends_on_any(const Dependent& dependent, const Variables& variables) {
  return std::any_of(variables.begin(), variables.end(),
                     [&](Variable v) { return dependent.depends_on(v); });
}

Index slow_part(const Index& index, const Variables& slow) {
  Index part;
  for (const Term& term : index.terms()) {
    if (depends_on_any(Index(term), slow)) part += Index(term);
  }
  return part;
}

/// Moves what depends on the slow variables out of a scale factor.
Scale take_slow_factor(Scale& scale, const Variables& slow) {
  // The constant and the entries stay together, because only their product is known to be safe.
  Scale fast{scale.constant, {}, scale.entries}, taken;
  if (depends_on_any(fast, slow)) std::swap(fast, taken);
  for (const auto& [order, a, b] : scale.roots) {
    const Index slow_a = slow_part(a, slow), slow_b = slow_part(b, slow);
    taken *= Scale::Root{order, slow_a, b};
    taken *= Scale::Root{order, a - slow_a, slow_b};
    fast *= Scale::Root{order, a - slow_a, b - slow_b};
  }
  scale = fast;
  return taken;
}

Piece factored(Piece piece, const Variables& slow) {
  std::vector<Operation> kernel;
  for (Operation& operation : piece.kernel) {
    if (auto* scaling = std::get_if<Scaling>(&operation);
        scaling != nullptr && scaling->domain == Domain::Complex) {
      Scaling taken{{}, Domain::Complex, slow_table};
      for (Scale& factor : scaling->factors)
        taken.factors.push_back(take_slow_factor(factor, slow));
      kernel.emplace_back(std::move(taken));
    }
    kernel.push_back(std::move(operation));
  }
  piece.kernel = std::move(kernel);
  return piece;
}

/// The factors in the tables of a piece.
Size entries_of(const Piece& piece) {
  std::vector<Loop> loops = piece.loops;
  if (piece.tile) loops.push_back(*piece.tile);
  Size entries = 0;
  for (const int table : {fast_table, slow_table}) {
    std::vector<const Scale*> row;
    for (const Operation& operation : piece.kernel) {
      const auto* scaling = std::get_if<Scaling>(&operation);
      if (scaling == nullptr || scaling->table != table) continue;
      for (const Scale& factor : scaling->factors) {
        if (!factor.is_constant()) row.push_back(&factor);
      }
    }
    Size size = count_of(row);
    for (const Loop& loop : loops) {
      if (std::any_of(row.begin(), row.end(),
                      [&](const Scale* scale) { return scale->depends_on(loop.variable); }))
        size *= loop.extent;
    }
    entries += size;
  }
  return entries;
}

/// The slow variables are the number of the tile, the upper digit of a loop, or both. What the
/// lower digit does not divide is a piece of its own.
std::vector<Piece> with_smallest_tables(const Piece& piece) {
  std::vector<Piece> best{piece};
  Size fewest = entries_of(piece) / least_shrinkage;
  const auto consider = [&](std::vector<Piece> pieces, const Variables& slow) {
    pieces.front() = factored(pieces.front(), slow);
    Size entries = 0;
    for (const Piece& each : pieces) entries += entries_of(each);
    if (entries >= fewest) return;
    fewest = entries;
    best = std::move(pieces);
  };
  if (piece.tile) consider({piece}, {piece.tile->variable});
  for (const Loop& loop : piece.loops) {
    if (!scales_depend_on(piece, loop.variable)) continue;
    for (Size fast = shortest_fast_loop; 2 * fast <= loop.extent; fast *= 2) {
      std::vector<Piece> pieces{piece};
      if (loop.extent % fast != 0)
        pieces = refine(piece, {Refinement::Kind::Cut, loop.variable, loop.extent / fast * fast});
      const Variable upper = pieces.front().free_variable();
      pieces.front() =
          refine(pieces.front(), {Refinement::Kind::Split, loop.variable, fast}).front();
      consider(pieces, {upper});
      if (piece.tile) consider(pieces, {upper, piece.tile->variable});
    }
  }
  return best;
}

}  // namespace

void factor_twiddles(Program& program, const Target& target) {
  for (Stage* stage : stages_of(program.steps)) {
    if (!stage->choices.has(Choice::Factored) || stage->choices.has(Choice::Registers)) continue;
    std::vector<Piece> pieces;
    for (const Piece& piece : stage->pieces) {
      const bool large = 2 * entries_of(piece) * bytes_of(target.precision) > largest_kept_bytes;
      for (Piece& each : large ? with_smallest_tables(piece) : std::vector{piece})
        pieces.push_back(std::move(each));
    }
    stage->pieces = std::move(pieces);
  }
}

}  // namespace volute
