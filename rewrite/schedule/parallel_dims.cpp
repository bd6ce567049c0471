#include "rewrite/schedule/parallel_dims.hpp"

#include <algorithm>
#include <numeric>

namespace volute {
namespace {

/// The parts of the parallel dimensions that a loop nest carries out of the buffer with this number
/// in the run. If another loop nest has taken them on already, this one has to take them to the
/// same place.
std::vector<ParallelDim> through(const std::vector<ParallelDim>& dims, const LoopNest& nest,
                                 std::size_t buffer) {
  std::vector<ParallelDim> longer;
  for (const Loop& loop : nest.loops) {
    const Size from = common_stride(nest.gather, loop.variable),
               to = common_stride(nest.scatter, loop.variable);
    if (from == 0 || to == 0) continue;
    for (ParallelDim dim : dims) {
      const Size stride = dim.strides[buffer];
      const Size low = std::lcm(stride, from),
                 high = std::gcd(stride * dim.extent, from * loop.extent);
      if (high % low != 0 || high == low) continue;
      dim.drop(low / stride);
      dim.extent = high / low;
      dim.strides.resize(buffer + 2, low / from * to);
      dim.holders.emplace_back(loop.variable, low / from);
      if (dim.strides.back() == low / from * to) longer.push_back(std::move(dim));
    }
  }
  return longer;
}

}  // namespace

void ParallelDim::drop(Size low) {
  extent /= low;
  for (Size& stride : strides) stride *= low;
  for (auto& [variable, weight] : holders) weight *= low;
}

Size common_stride(const std::vector<Access>& accesses, Variable variable) {
  std::optional<Size> stride;
  for (const Access& access : accesses) {
    if (!access) continue;
    if (access->hides(variable) ||
        stride.value_or(access->stride(variable)) != access->stride(variable))
      return 0;
    stride = access->stride(variable);
  }
  return std::max<Size>(stride.value_or(0), 0);
}

std::vector<ParallelDim> parallel_dims_of(const Stage& stage) {
  if (stage.nests.empty()) return {};
  std::vector<ParallelDim> dims;
  const LoopNest& first = stage.nests.front();
  for (const Loop& loop : first.loops) {
    const Size from = common_stride(first.gather, loop.variable),
               to = common_stride(first.scatter, loop.variable);
    if (from > 0 && to > 0) dims.push_back({loop.extent, {from, to}, {{loop.variable, 1}}});
  }
  for (const LoopNest& nest : std::span(stage.nests).subspan(1)) dims = through(dims, nest, 0);
  return dims;
}

std::vector<ParallelDim> carried(const std::vector<ParallelDim>& dims, const Stage& stage) {
  if (dims.empty() || stage.nests.empty()) return {};
  std::vector<ParallelDim> longer = dims;
  for (const LoopNest& nest : stage.nests)
    longer = through(longer, nest, dims.front().strides.size() - 1);
  return longer;
}

Size tiles_of(const std::vector<ParallelDim>& dims) {
  Size tiles = 1;
  for (const ParallelDim& dim : dims) tiles *= dim.extent;
  return tiles;
}

std::optional<std::vector<Variable>> split_out(LoopNest& nest, const std::vector<ParallelDim>& dims,
                                               std::size_t number) {
  std::vector<std::size_t> order(dims.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return dims[a].holders[number] > dims[b].holders[number];
  });
  std::vector<Variable> variables(dims.size());
  for (const std::size_t i : order) {
    const auto [variable, weight] = dims[i].holders[number];
    const Size top = weight * dims[i].extent, extent = loop_of(nest, variable).extent;
    if (extent % top != 0) return std::nullopt;
    if (extent > top) nest = refine(nest, {Refinement::Kind::Split, variable, top}).front();
    variables[i] = weight > 1 ? nest.free_variable() : variable;
    if (weight > 1) nest = refine(nest, {Refinement::Kind::Split, variable, weight}).front();
  }
  return variables;
}

bool close_up(std::vector<Access>& accesses, std::vector<ParallelDim> dims, std::size_t buffer) {
  std::sort(dims.begin(), dims.end(), [&](const ParallelDim& a, const ParallelDim& b) {
    return a.strides[buffer] > b.strides[buffer];
  });
  for (const ParallelDim& dim : dims) {
    const Size low = dim.strides[buffer];
    for (Access& access : accesses) {
      if (!access) continue;
      const Division parts = divide(*access, low * dim.extent);
      if (parts.remainder.highest() >= low) return false;
      access = parts.quotient * low + parts.remainder;
    }
  }
  return true;
}

}  // namespace volute
