#include "fftw/problems.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"

namespace volute::fftw {
namespace {

struct Kind {
  Family family;
  std::string_view name;
};

/// In the order of their numbers.
constexpr std::array<Kind, VOLUTE_LOOP> kinds{{{Family::R2hc, "FFTW_R2HC"},
                                               {Family::Hc2r, "FFTW_HC2R"},
                                               {Family::Dht, "FFTW_DHT"},
                                               {Family::Dct1, "FFTW_REDFT00"},
                                               {Family::Dct3, "FFTW_REDFT01"},
                                               {Family::Dct2, "FFTW_REDFT10"},
                                               {Family::Dct4, "FFTW_REDFT11"},
                                               {Family::Dst1, "FFTW_RODFT00"},
                                               {Family::Dst3, "FFTW_RODFT01"},
                                               {Family::Dst2, "FFTW_RODFT10"},
                                               {Family::Dst4, "FFTW_RODFT11"},
                                               {Family::Dft, "VOLUTE_FORWARD"},
                                               {Family::Idft, "VOLUTE_BACKWARD"},
                                               {Family::Rdft, "VOLUTE_R2C"},
                                               {Family::Irdft, "VOLUTE_C2R"}}};

/// Neighbouring real axes of one kind are one transform.
Formula formula_of(std::span<const volute_dim> axes) {
  std::vector<Formula> factors;
  std::vector<Size> extents;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    extents.push_back(axes[i].n);
    const int kind = axes[i].kind;
    if (i + 1 == axes.size() || (kind < VOLUTE_FORWARD && axes[i + 1].kind != kind))
      factors.push_back(transform(kinds.at(kind).family, std::exchange(extents, {})));
  }
  return tensor(factors);
}

/// With one stride where that gives all of them.
Spacing spacing_of(const volute_problem& problem, int side) {
  const Size unit = problem.split ? 1 : volute_parts(&problem, side);
  const std::span dims(problem.dims, problem.count);
  Spacing spacing{PerDimension()};
  for (const volute_dim& dim : dims)
    (dim.kind == VOLUTE_LOOP ? spacing.distance : spacing.stride)
        .push_back(dim.strides[side] / unit);

  const bool padded =
      problem.in_place && volute_parts(&problem, side) == 1 && dims.back().kind >= VOLUTE_R2C;
  Size stride = 0, values = 1;
  for (Size i = problem.count - 1; i >= problem.loops; --i) {
    const Size extent = volute_extent(&dims[i], side), own = dims[i].strides[side] / unit;
    if (extent > 1 && stride == 0) stride = own % values == 0 && own != 0 ? own / values : 1;
    if (extent > 1 && own != stride * values) return spacing;
    values *= padded && i == problem.count - 1 ? 2 * bins_of(extent) : extent;
  }
  spacing.stride = stride == 0 ? 1 : stride;
  return spacing;
}

bool add_axes(const Formula& formula, bool is_factor, std::vector<volute_dim>& dims) {
  if (formula.is<spl::Tensor>())
    return std::ranges::all_of(formula.operands(),
                               [&](const Formula& each) { return add_axes(each, true, dims); });
  const std::optional<spl::Transform> named = as_transform(formula);
  if (!named) return false;
  const auto kind =
      static_cast<int>(std::ranges::find(kinds, named->family, &Kind::family) - kinds.begin());
  if (kind >= (is_factor ? VOLUTE_FORWARD : VOLUTE_LOOP)) return false;
  const int leading = kind == VOLUTE_R2C   ? VOLUTE_FORWARD
                      : kind == VOLUTE_C2R ? VOLUTE_BACKWARD
                                           : kind;
  for (const Size extent : named->extents) dims.push_back({leading, extent, {}});
  dims.back().kind = kind;
  return true;
}

}  // namespace

Specification specification_of(const volute_problem& problem) {
  const std::span dims(problem.dims, problem.count);
  DataLayout layout{.in = spacing_of(problem, 0),
                    .out = spacing_of(problem, 1),
                    .split = problem.split != 0,
                    .in_place = problem.in_place != 0};
  if (problem.loops > 0) layout.batch.clear();
  for (const volute_dim& loop : dims.first(problem.loops)) layout.batch.push_back(loop.n);
  return {formula_of(dims.subspan(problem.loops)), Norm::None, layout};
}

std::optional<std::vector<volute_dim>> dims_of(const Specification& specification) {
  const Arrays arrays = specification.arrays();
  std::vector<volute_dim> dims;
  for (std::size_t i = 0; i < arrays.in.loops.size(); ++i) {
    const auto [extent, stride] = arrays.in.loops[i];
    if (extent > 1) dims.push_back({VOLUTE_LOOP, extent, {stride, arrays.out.loops[i].stride}});
  }
  const std::size_t loops = dims.size();
  if (specification.norm != Norm::None || !specification.layout.is_plain() ||
      !add_axes(specification.formula, false, dims) || dims.size() >= VOLUTE_MOST_DIMS)
    return std::nullopt;
  const auto [in_extents, out_extents] = extents_of(specification.formula);
  const std::vector<Size> in = arrays.in.strides_along(in_extents),
                          out = arrays.out.strides_along(out_extents);
  for (std::size_t i = 0; i < in.size(); ++i) {
    dims[loops + i].strides[0] = in[i];
    dims[loops + i].strides[1] = out[i];
  }
  return dims;
}

std::string_view kind_name(int kind) {
  return kind == VOLUTE_LOOP ? "VOLUTE_LOOP" : kinds.at(kind).name;
}

}  // namespace volute::fftw
