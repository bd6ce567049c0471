#include "rewrite/pruning.hpp"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <map>

#include "rewrite/merge.hpp"

namespace volute {
namespace {

/// The analysis goes through every real, for every candidate of a search.
constexpr Size longest_pruned_vector = Size{1} << 17;
/// Each cut is another copy of the kernel, so it has to save this part of the accesses.
constexpr double least_saving = 0.1;
constexpr int deepest_cut = 3;

using Bits = boost::dynamic_bitset<>;

std::vector<Port>& ports_on(Piece& piece, Side side) {
  return side == Side::Gather ? piece.gather : piece.scatter;
}

bool are_all_absent(const std::vector<Port>& ports) {
  return std::none_of(ports.begin(), ports.end(),
                      [](const Port& port) { return port.has_value(); });
}

void mark(const Piece& piece, const std::vector<Port>& ports, bool value, Bits& reals) {
  for_each_iteration(piece.loops, piece.free_variable(), [&](std::span<const Size> values) {
    for (const Port& port : ports) {
      if (port) reals[port->evaluate(values)] = value;
    }
  });
}

/// The ports that reach a real that matters: in any iteration, and for each value of each variable.
struct Usage {
  Bits anywhere;
  std::map<Variable, std::vector<Bits>> by_value;
};

/// The parts of a complex value stay together.
Usage usage_of(const Piece& piece, const std::vector<Port>& ports, const Bits& matters,
               Domain domain) {
  Usage usage{Bits(ports.size())};
  for (const Loop& loop : piece.loops)
    usage.by_value[loop.variable].assign(loop.extent, usage.anywhere);
  Bits used(ports.size());
  for_each_iteration(piece.loops, piece.free_variable(), [&](std::span<const Size> values) {
    for (std::size_t i = 0; i < ports.size(); ++i) {
      if (!ports[i]) continue;
      const auto real = static_cast<std::size_t>(ports[i].value().evaluate(values));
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
        const double ports =
            static_cast<double>(at * below.count() + (extent - at) * from[at].count()) /
            static_cast<double>(extent);
        if (ports >= fewest) continue;
        fewest = ports;
        best = {variable, extent, at};
      }
    }
  }
  return best;
}

void trim(Piece piece, Side side, const Bits& matters, Domain domain, int depth,
          std::vector<Piece>& trimmed) {
  const Usage usage = usage_of(piece, ports_on(piece, side), matters, domain);
  if (const std::optional<DigitCut> cut = depth < deepest_cut ? best_cut(usage) : std::nullopt) {
    if (cut->extent < loop_of(piece, cut->variable).extent)
      piece = refine(piece, {Refinement::Kind::Split, cut->variable, cut->extent}).front();
    for (Piece& part : refine(piece, {Refinement::Kind::Cut, cut->variable, cut->at}))
      trim(std::move(part), side, matters, domain, depth + 1, trimmed);
    return;
  }
  for (std::size_t i = 0; i < usage.anywhere.size(); ++i) {
    if (!usage.anywhere[i]) ports_on(piece, side)[i].reset();
  }
  if (!are_all_absent(piece.scatter)) trimmed.push_back(std::move(piece));
}

void trim(Stage& stage, Side side, const Bits& matters, Domain domain) {
  std::vector<Piece> trimmed;
  for (Piece& piece : stage.pieces) trim(std::move(piece), side, matters, domain, 0, trimmed);
  stage.pieces = std::move(trimmed);
}

bool is_analysed(const Program& program, VectorId id) {
  return id != Program::output && program.vectors[id].length <= longest_pruned_vector;
}

/// A piece without inputs writes zeros.
void skip_zeros(Program& program, const std::vector<Stage*>& stages) {
  std::map<VectorId, Bits> nonzero;
  for (Stage* stage : stages) {
    if (const auto known = nonzero.find(stage->source); known != nonzero.end())
      trim(*stage, Side::Gather, known->second, program.vectors[stage->source].domain);
    for (const Piece& piece : stage->pieces) {
      if (!are_all_absent(piece.gather) || !is_analysed(program, stage->target)) continue;
      Bits& reals = nonzero[stage->target];
      reals.resize(program.vectors[stage->target].length, true);
      mark(piece, piece.scatter, false, reals);
    }
  }
}

void skip_unread(Program& program, const std::vector<Stage*>& stages) {
  for (auto writer = stages.rbegin(); writer != stages.rend(); ++writer) {
    const VectorId id = (*writer)->target;
    std::vector<const Piece*> readers;
    Size reads = 0;
    for (const Stage* stage : stages) {
      if (stage->source != id) continue;
      for (const Piece& piece : stage->pieces) {
        readers.push_back(&piece);
        reads +=
            piece.trips() * (count_of(piece.gather) -
                             std::count(piece.gather.begin(), piece.gather.end(), std::nullopt));
      }
    }
    const Vector& vector = program.vectors[id];
    if (!is_analysed(program, id) ||
        static_cast<double>(reads) > (1 - least_saving) * static_cast<double>(vector.length))
      continue;
    Bits read(vector.length);
    for (const Piece* piece : readers) mark(*piece, piece->gather, true, read);
    trim(**writer, Side::Scatter, read, vector.domain);
  }
}

}  // namespace

void prune(Program& program) {
  // Outside the loop of a power, each real is written once.
  const auto is_stage = [](const Step& step) { return std::holds_alternative<Stage>(step.value); };
  if (!std::all_of(program.steps.begin(), program.steps.end(), is_stage)) return;
  const std::vector<Stage*> stages = stages_of(program.steps);
  skip_zeros(program, stages);
  skip_unread(program, stages);
}

}  // namespace volute
