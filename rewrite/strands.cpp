#include "rewrite/strands.hpp"

#include <algorithm>
#include <numeric>

namespace volute {
namespace {

/// The parts of the strands that a piece carries out of the vector with this number in the run. If
/// another piece has taken them on already, this one has to take them to the same place.
std::vector<Strand> through(const std::vector<Strand>& strands, const Piece& piece,
                            std::size_t vector) {
  std::vector<Strand> longer;
  for (const Loop& loop : piece.loops) {
    const Size from = common_stride(piece.gather, loop.variable),
               to = common_stride(piece.scatter, loop.variable);
    if (from == 0 || to == 0) continue;
    for (Strand strand : strands) {
      const Size stride = strand.strides[vector];
      const Size low = std::lcm(stride, from),
                 high = std::gcd(stride * strand.extent, from * loop.extent);
      if (high % low != 0 || high == low) continue;
      strand.drop(low / stride);
      strand.extent = high / low;
      strand.strides.resize(vector + 2, low / from * to);
      strand.holders.emplace_back(loop.variable, low / from);
      if (strand.strides.back() == low / from * to) longer.push_back(std::move(strand));
    }
  }
  return longer;
}

}  // namespace

void Strand::drop(Size low) {
  extent /= low;
  for (Size& stride : strides) stride *= low;
  for (auto& [variable, weight] : holders) weight *= low;
}

Size common_stride(const std::vector<Port>& ports, Variable variable) {
  std::optional<Size> stride;
  for (const Port& port : ports) {
    if (!port) continue;
    if (port->hides(variable) || stride.value_or(port->stride(variable)) != port->stride(variable))
      return 0;
    stride = port->stride(variable);
  }
  return std::max<Size>(stride.value_or(0), 0);
}

std::vector<Strand> strands_of(const Stage& stage) {
  if (stage.pieces.empty()) return {};
  std::vector<Strand> strands;
  const Piece& first = stage.pieces.front();
  for (const Loop& loop : first.loops) {
    const Size from = common_stride(first.gather, loop.variable),
               to = common_stride(first.scatter, loop.variable);
    if (from > 0 && to > 0) strands.push_back({loop.extent, {from, to}, {{loop.variable, 1}}});
  }
  for (const Piece& piece : std::span(stage.pieces).subspan(1))
    strands = through(strands, piece, 0);
  return strands;
}

std::vector<Strand> carried(const std::vector<Strand>& strands, const Stage& stage) {
  if (strands.empty() || stage.pieces.empty()) return {};
  std::vector<Strand> longer = strands;
  for (const Piece& piece : stage.pieces)
    longer = through(longer, piece, strands.front().strides.size() - 1);
  return longer;
}

Size tiles_of(const std::vector<Strand>& strands) {
  Size tiles = 1;
  for (const Strand& strand : strands) tiles *= strand.extent;
  return tiles;
}

std::optional<std::vector<Variable>> split_out(Piece& piece, const std::vector<Strand>& strands,
                                               std::size_t number) {
  std::vector<std::size_t> order(strands.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return strands[a].holders[number] > strands[b].holders[number];
  });
  std::vector<Variable> variables(strands.size());
  for (const std::size_t i : order) {
    const auto [variable, weight] = strands[i].holders[number];
    const Size top = weight * strands[i].extent, extent = loop_of(piece, variable).extent;
    if (extent % top != 0) return std::nullopt;
    if (extent > top) piece = refine(piece, {Refinement::Kind::Split, variable, top}).front();
    variables[i] = weight > 1 ? piece.free_variable() : variable;
    if (weight > 1) piece = refine(piece, {Refinement::Kind::Split, variable, weight}).front();
  }
  return variables;
}

bool close_up(std::vector<Port>& ports, std::vector<Strand> strands, std::size_t vector) {
  std::sort(strands.begin(), strands.end(), [&](const Strand& a, const Strand& b) {
    return a.strides[vector] > b.strides[vector];
  });
  for (const Strand& strand : strands) {
    const Size low = strand.strides[vector];
    for (Port& port : ports) {
      if (!port) continue;
      const Division parts = divide(*port, low * strand.extent);
      if (parts.remainder.highest() >= low) return false;
      port = parts.quotient * low + parts.remainder;
    }
  }
  return true;
}

}  // namespace volute
