// From the layout that a user asks for to the maps of the arrays.
#include "formula/spl/specification/arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "formula/error.hpp"
#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

/// The most values that an array may span, gaps included.
constexpr Size max_span = Size{1} << 40;

void check_batch(const Formula& formula, const PerDimension& batch) {
  Size room = max_values / std::max(formula.rows(), formula.cols());
  for (const Size count : batch) {
    if (count < 1)
      throw BadInput(fmt::format("a batch cannot have {} transforms", count), "give at least 1");
    if (count > 1 && count > room) {
      throw BadInput(fmt::format("a batch of {} is past the limit", fmt::join(batch, " by ")),
                     "a batch may have at most 2^27 values on a side; --many and CUDA take any "
                     "count at run time");
    }
    room /= count;
  }
}

void check_split(const Formula& formula) {
  const Shape& shape = formula.shape();
  if (shape.input == Domain::Complex || shape.output == Domain::Complex) return;
  throw BadInput(fmt::format("{} has no complex side to split", brief(formula)),
                 "--split is for formulas with complex input or output");
}

void check_counts(const Formula& formula, Size rank, const Spacing& spacing, Size loops) {
  if (const Size given = count_of(spacing.stride); given != 1 && given != rank) {
    throw BadInput(fmt::format("there are {} strides, but {} has {} dimension{}", given,
                               brief(formula), rank, rank == 1 ? "" : "s"),
                   "give one stride, or one for each dimension");
  }
  if (const Size given = count_of(spacing.distance); given != 0 && given != loops) {
    throw BadInput(fmt::format("--batch has {} number{}, but the distance has {}", loops,
                               loops == 1 ? "" : "s", given),
                   "give a distance for each dimension of the batch");
  }
}

void check_outputs_apart(const ArrayMap& out, const DataLayout& layout) {
  if (!out.overlaps()) return;
  const std::optional<Size> most = layout.is_simple() ? out.most_transforms() : std::nullopt;
  if (!most)
    throw BadInput("the outputs overlap: the strides and distances give two values one place",
                   "give the output strides and distances that are not 0, and that step over all "
                   "the values along the smaller ones");
  const Size stride = out.stride() / out.value_length(),
             distance = out.distance() / out.value_length();
  throw BadInput(fmt::format("the outputs overlap: with the stride {} and the distance {}, "
                             "transform {} starts at value {} of transform 0",
                             stride, distance, *most, *most * distance / stride),
                 fmt::format("give the output a distance of at least {}, or a distance of 1 and a "
                             "stride of at least {}",
                             out.span() / out.value_length(), out.transforms()));
}

/// The room that so many steps take, in values.
Size room_for(Size count, Size step) {
  if (step > max_span / count || step < -max_span / count)
    throw BadInput("the strides and distances are past the limit",
                   "an array may span at most 2^40 values");
  return count * std::abs(step);
}

/// In values. In place, each row of a real DFT has room for its bins.
std::vector<Dimension> axes_for(const Formula& formula, const std::vector<Size>& extents,
                                const PerDimension& strides, bool real_in_place) {
  std::vector<Dimension> axes;
  if (strides.size() > 1) {
    for (std::size_t i = 0; i < strides.size(); ++i) axes.push_back({extents[i], strides[i]});
    return axes;
  }
  const Size values = PerDimension(extents).product(), stride = strides.front();
  const std::optional<spl::Transform> named = as_transform(formula);
  if (!real_in_place || !named || !is_real_dft(named->family)) return {{values, stride}};
  const Size pitch = room_for(2 * bins_of(extents.back()), stride);
  return {{values / extents.back(), stride < 0 ? -pitch : pitch}, {extents.back(), stride}};
}

ArrayMap map_of(const Formula& formula, const std::vector<Size>& extents, Domain domain,
                const Spacing& spacing, const DataLayout& layout) {
  check_counts(formula, count_of(extents), spacing, count_of(layout.batch));
  ArrayMap map{
      domain,
      layout.split && domain == Domain::Complex,
      {},
      axes_for(formula, extents, spacing.stride, layout.in_place && domain == Domain::Real)};
  Size room = 1;
  for (const auto& [extent, stride] : map.axes) room = std::max(room, room_for(extent, stride));
  for (Size i = count_of(layout.batch) - 1; i >= 0; --i) {
    const Size distance = spacing.distance.empty() ? room : spacing.distance[i];
    map.loops.insert(map.loops.begin(), {layout.batch[i], distance});
    room = room_for(layout.batch[i], distance);
  }
  for (std::vector<Dimension>* dimensions : {&map.loops, &map.axes}) {
    for (auto& [extent, stride] : *dimensions) {
      stride *= map.value_length();
      map.origin -= std::min<Size>(0, (extent - 1) * stride);
    }
  }
  map.length = map.whole_span();
  return map;
}

void check_inputs(const Formula& formula, const DataLayout& layout) {
  const std::vector<Size>& inputs = layout.inputs;
  Size total = 0;
  for (const Size each : inputs) total += std::clamp<Size>(each, 0, max_values + 1);
  if (count_of(inputs) > max_inputs)
    throw BadInput(fmt::format("--inputs has more than {} arrays", max_inputs),
                   "join some of them");
  if (total != formula.cols() || std::ranges::min(inputs) < 1) {
    throw BadInput(fmt::format("--inputs has arrays of {} values, but {} takes {}",
                               fmt::join(inputs, " + "), brief(formula), formula.cols()),
                   "give each array's length, where a complex value counts once; they add up to "
                   "the formula's input");
  }
  if (inputs.size() > 1 && (layout.in_place || !layout.is_simple()))
    throw BadInput(
        layout.in_place
            ? "several inputs cannot be in place"
            : "several inputs take one batch size, stride and distance, which go forwards",
        layout.in_place ? "leave out --in-place or --inputs"
                        : "give each as a single positive number");
}

/// Each input has the same stride, and the same distance if one is given.
ArrayMap map_of_inputs(const Formula& formula, const DataLayout& layout) {
  std::vector<ArrayMap> inputs;
  for (const Size values : layout.inputs)
    inputs.push_back(map_of(formula, {values}, formula.shape().input, layout.in, layout));
  ArrayMap all = std::ranges::max(inputs, {}, &ArrayMap::length);
  all.axes.back().extent = formula.cols();
  all.inputs = std::move(inputs);
  return all;
}

/// Whether it fits an array of any shape, or shifts one along its dimensions.
bool keeps_dimensions(const Formula& f) {
  if (f.is<spl::Tensor>()) return std::ranges::all_of(f.operands(), &Formula::is<spl::Rotation>);
  return is_diagonal(f) || (f.is<spl::Map>() && f.rows() == f.cols());
}

/// Gives both sides one origin and one length.
void share_array(ArrayMap& in, ArrayMap& out) {
  const Size origin = std::max(in.origin, out.origin),
             length = origin + std::max(in.length - in.origin, out.length - out.origin);
  in.origin = out.origin = origin;
  in.length = out.length = length;
}

}  // namespace

bool DataLayout::is_simple() const {
  const auto goes_forwards = [](const Spacing& side) {
    return side.stride.size() == 1 && side.stride.front() > 0 &&
           std::ranges::all_of(side.distance, [](Size each) { return each >= 0; });
  };
  return batch.size() == 1 && goes_forwards(in) && goes_forwards(out);
}

Formula factor_at(const Formula& formula, End end) {
  if (!formula.is<spl::Product>() && !formula.is<spl::Scaled>()) return formula;
  std::vector<Formula> factors = formula.operands();
  std::erase_if(factors, keeps_dimensions);
  if (factors.empty()) factors = formula.operands();
  return factor_at(end == End::Input ? factors.back() : factors.front(), end);
}

Extents extents_of(const Formula& formula) {
  if (formula.is<spl::Product>() || formula.is<spl::Scaled>()) {
    const Formula first = factor_at(formula, End::Input), last = factor_at(formula, End::Output);
    return {extents_of(first).in, extents_of(last).out};
  }
  if (const auto* named = formula.as<spl::Transform>(); named && named->extents.size() > 1) {
    Extents extents{named->extents, named->extents};
    if (is_real_dft(named->family))
      (named->family == Family::Rdft ? extents.out : extents.in).back() =
          bins_of(named->extents.back());
    return extents;
  }
  if (!formula.is<spl::Tensor>()) return {{formula.cols()}, {formula.rows()}};
  Extents all;
  for (const Formula& operand : formula.operands()) {
    const auto [in, out] = extents_of(operand);
    all.in.insert(all.in.end(), in.begin(), in.end());
    all.out.insert(all.out.end(), out.begin(), out.end());
  }
  return all;
}

Arrays arrays_for(const Formula& formula, const DataLayout& layout) {
  check_batch(formula, layout.batch);
  if (layout.split) check_split(formula);
  const Shape& shape = formula.shape();
  const Extents extents = extents_of(formula);
  if (!layout.inputs.empty()) check_inputs(formula, layout);
  Arrays arrays{layout.inputs.size() > 1
                    ? map_of_inputs(formula, layout)
                    : map_of(formula, extents.in, shape.input, layout.in, layout),
                map_of(formula, extents.out, shape.output, layout.out, layout),
                layout.in_place,
                run_time_diagonals(formula),
                computed_diagonals(formula),
                layout.shift};
  arrays.in.type = layout.in_type;
  arrays.out.type = layout.out_type;
  if (layout.in_place && layout.in_type != layout.out_type)
    throw BadInput("in place, the input and the output cannot have different types",
                   "give --in-type and --out-type the same type, or leave out --in-place");
  check_outputs_apart(arrays.out, layout);
  if (layout.in_place) share_array(arrays.in, arrays.out);
  return arrays;
}

bool outputs_overlap(const Formula& formula, const DataLayout& layout) {
  return map_of(formula, extents_of(formula).out, formula.shape().output, layout.out, layout)
      .overlaps();
}

Arrays arrays_for(const Formula& formula, DataLayout layout, OpenSpacing open) {
  layout.in = layout.out =
      open == OpenSpacing::Stride ? Spacing{layout.transforms(), 1} : Spacing{};
  // One spacing serves all inputs.
  if (open == OpenSpacing::Distance && !layout.inputs.empty())
    layout.in.distance = std::ranges::max(layout.inputs);
  Arrays arrays = arrays_for(formula, layout);
  arrays.in.open = arrays.out.open = open;
  return arrays;
}

}  // namespace volute
