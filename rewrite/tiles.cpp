// Tiling: the four-step algorithm with buffers, for any breakdown.
//
// Fixing enough of the strands of a run of stages leaves a tile that fits in the cache, and the
// vectors between the stages shrink to dense buffers, which no power-of-two stride upsets. The
// lowest digits of the source and of the target stay inside the tile, so that it reads and writes
// whole rows of lines; where those are different digits, the tile is a blocked transposition.
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "rewrite/lifetimes.hpp"
#include "rewrite/passes.hpp"
#include "rewrite/strands.hpp"
#include "rewrite/threads.hpp"
#include "rewrite/tidy.hpp"

namespace volute {
namespace {

constexpr Size tile_bytes = Caches::second_level_bytes / 2;
constexpr Size most_stages = 8;
constexpr Size longest_row_bytes = 4096;
/// Starting on a row in memory takes as long as moving so many bytes of it.
constexpr double row_overhead = 192;

/// Against a stage that streams through memory: one that transposes, and one that finds its block
/// in the last-level cache.
constexpr double scattering_cost = 2;
constexpr double cached_cost = 0.4;

/// The parts of the strands that lie outside rows of so many reals, at both ends of the run.
std::vector<Strand> outside_rows(std::vector<Strand> strands, Size row) {
  for (Strand& strand : strands) {
    Size low = ceil_div(row, std::min(strand.strides.front(), strand.strides.back()));
    while (low < strand.extent && strand.extent % low != 0) ++low;
    strand.drop(std::min(low, strand.extent));
  }
  std::erase_if(strands, [](const Strand& strand) { return strand.extent == 1; });
  std::stable_sort(strands.begin(), strands.end(), [](const Strand& a, const Strand& b) {
    return a.strides.front() < b.strides.front();
  });
  return strands;
}

/// The value of each strand's digit in the tile with this number.
std::vector<Index> digits_of(Index tile, const std::vector<Strand>& strands) {
  std::vector<Index> digits;
  for (const Strand& strand : strands) {
    const Division parts = divide(tile, strand.extent);
    digits.push_back(parts.remainder);
    tile = parts.quotient;
  }
  return digits;
}

/// The piece of the stage with this number, within one tile. Nothing if the strands do not nest in
/// its loops.
std::optional<Piece> within_tile(Piece piece, const std::vector<Strand>& strands,
                                 std::size_t stage) {
  const std::optional<std::vector<Variable>> split = split_out(piece, strands, stage);
  if (!split) return std::nullopt;
  const std::vector<Variable>& variables = *split;
  const Loop tile{piece.free_variable(), tiles_of(strands)};
  const auto with_digits = [&](const Index& number) {
    const std::vector<Index> digits = digits_of(number, strands);
    Piece fixed = piece;
    substitute(fixed, [&](Variable v) {
      const auto found = std::find(variables.begin(), variables.end(), v);
      return found == variables.end() ? std::nullopt
                                      : std::optional(digits[found - variables.begin()]);
    });
    return fixed;
  };
  Piece inner = with_digits(0);
  inner.kernel = with_digits(Index::variable(tile.variable, tile.extent)).kernel;
  inner.tile = tile;
  std::erase_if(inner.loops, [&](const Loop& loop) {
    return std::count(variables.begin(), variables.end(), loop.variable) > 0;
  });
  return inner;
}

class Tiler {
 public:
  Tiler(Program& program, const Target& target)
      : program_(program),
        target_(target),
        lifetimes_(lifetimes_of(program)),
        passes_(program.steps.size() + 1) {}

  /// Finds the cheapest passes from the last step backwards, and then makes them.
  void run() {
    std::vector<Step>& steps = program_.steps;
    for (Size first = count_of(steps) - 1; first >= 0; --first) plan_from(first);
    std::vector<Step> tiled;
    for (auto first = steps.begin(); first != steps.end();) {
      const Pass& pass = passes_[first - steps.begin()];
      const auto last = first + pass.stages;
      if (std::optional<Nest> nest =
              pass.stages > 1 ? nest_of({first, last}, pass.strands) : std::nullopt) {
        tiled.push_back({std::move(*nest)});
      } else {
        std::move(first, last, std::back_inserter(tiled));
      }
      first = last;
    }
    steps = std::move(tiled);
  }

 private:
  struct Pass {
    Size stages = 1;
    std::vector<Strand> strands{};
    /// With those that follow, where one stage by itself costs 1.
    double cost = 0;
  };

  [[nodiscard]] const Stage* stage_to_tile(Size step) const {
    const auto* stage =
        step < count_of(program_.steps) ? std::get_if<Stage>(&program_.steps[step].value) : nullptr;
    const auto has_fixed_strides = [&](VectorId id) {
      return !program_.vectors[id].map || !program_.vectors[id].map->variable_stride;
    };
    const bool fits = stage != nullptr && stage->choices.has(Choice::Tiled) &&
                      !stage->choices.has(Choice::Registers) && stage->pieces.size() == 1 &&
                      stage->source != stage->target && has_fixed_strides(stage->source) &&
                      has_fixed_strides(stage->target);
    return fits ? stage : nullptr;
  }

  [[nodiscard]] double cost_alone(const Stage& stage) const {
    const Piece& piece = stage.pieces[0];
    const auto stays_in_order = [&](const Loop& loop) {
      return common_stride(piece.gather, loop.variable) ==
             common_stride(piece.scatter, loop.variable);
    };
    if (!std::all_of(piece.loops.begin(), piece.loops.end(), stays_in_order))
      return scattering_cost;
    // Depth-first order keeps the stretch that one kernel reaches over in the cache, if it fits.
    const Port &first = piece.gather.front(), &last = piece.gather.back();
    const Size real = bytes_of(target_.precision);
    const bool fits =
        first && last &&
        std::abs(last->constant() - first->constant()) * real <= Caches::last_level_bytes / 4;
    const bool from_memory =
        program_.vectors[stage.target].length * real > Caches::last_level_bytes / 2;
    return fits && from_memory && stage.choices.has(Choice::DepthFirst) && target_.threads == 1
               ? cached_cost
               : 1;
  }

  void plan_from(Size first) {
    const Stage* stage = stage_to_tile(first);
    Pass& best = passes_[first] = {.cost = (stage != nullptr ? cost_alone(*stage) : 1) +
                                           passes_[first + 1].cost};
    if (stage == nullptr) return;
    const Size real = bytes_of(target_.precision), threads = target_.threads;
    std::vector<Strand> strands = strands_of(*stage);
    Size bytes = 0;
    for (Size stages = 2; stages <= most_stages; ++stages) {
      const VectorId between = stage->target;
      stage = stage_to_tile(first + stages - 1);
      if (stage == nullptr || stage->source != between ||
          lifetimes_[between].last != lifetimes_[between].first + 1)
        return;
      strands = carried(strands, *stage);
      bytes = std::max(bytes, program_.vectors[between].length * real);
      if (bytes <= tile_bytes && threads == 1) continue;
      for (Size row = Caches::line_bytes; row <= longest_row_bytes; row *= 2) {
        const std::vector<Strand> fixed = outside_rows(strands, row / real);
        const Size tiles = tiles_of(fixed);
        // Two tiles to a thread keep all buffers together within the size of the data.
        if (bytes > tiles * tile_bytes || tiles < 2 * threads) break;
        if (!is_balanced(tiles, threads)) continue;
        const double cost =
            (1 + row_overhead / static_cast<double>(row)) * imbalance(tiles, threads) +
            passes_[first + stages].cost;
        if (cost < best.cost) best = {stages, fixed, cost};
      }
    }
  }

  std::optional<Nest> nest_of(std::vector<Step> body, const std::vector<Strand>& strands) {
    const std::vector<Stage*> stages = stages_of(body);
    const std::size_t last = stages.size() - 1;
    Nest nest{.count = tiles_of(strands), .returns_to_source = true};
    for (std::size_t i = 0; i <= last; ++i) {
      std::optional<Piece> piece = within_tile(stages[i]->pieces[0], strands, i);
      if (!piece) return std::nullopt;
      Piece dense = *piece;
      const bool reads_tile = close_up(dense.gather, strands, i),
                 writes_tile = close_up(dense.scatter, strands, i + 1);
      if ((i > 0 && !reads_tile) || (i < last && !writes_tile)) return std::nullopt;
      nest.returns_to_source = nest.returns_to_source && reads_tile && writes_tile;
      if (i > 0) piece->gather = dense.gather;
      if (i < last) piece->scatter = dense.scatter;
      tidy(*piece);
      stages[i]->pieces = {*piece};
    }

    const std::vector<Index> digits = digits_of(Index::variable(0, nest.count), strands);
    Index from, to;
    for (std::size_t i = 0; i < strands.size(); ++i) {
      from += digits[i] * strands[i].strides.front();
      to += digits[i] * strands[i].strides.back();
    }
    const VectorId source = stages.front()->source, target = stages.back()->target;
    nest.returns_to_source = nest.returns_to_source && from == to;
    const bool overwrites = source == target || (program_.in_place && source == Program::input &&
                                                 target == Program::output);
    if (overwrites && !nest.returns_to_source) return std::nullopt;

    for (std::size_t i = 0; i < last; ++i)
      program_.vectors[stages[i]->target].length = reach_of(*stages[i], *stages[i + 1]);
    nest.advances = {{source, from}, {target, to}};
    nest.body = std::move(body);
    return nest;
  }

  /// The reals that the vector between two stages needs.
  [[nodiscard]] Size reach_of(const Stage& writer, const Stage& reader) const {
    Size reach = 0;
    for (const std::vector<Port>* ports : {&writer.pieces[0].scatter, &reader.pieces[0].gather}) {
      for (const Port& port : *ports) reach = std::max(reach, port ? port->highest() + 1 : 0);
    }
    return round_up(reach, parts_of(program_.vectors[writer.target].domain));
  }

  Program& program_;
  const Target& target_;
  std::vector<Lifetime> lifetimes_;
  /// The best first pass from each step on.
  std::vector<Pass> passes_;
};

}  // namespace

void tile_stages(Program& program, const Target& target) { Tiler(program, target).run(); }

}  // namespace volute
