// What follows from the dimensions and strides of an array.

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "formula/spl/specification/arrays.hpp"

namespace volute {
namespace {

Size count_along(const std::vector<Dimension>& dimensions) {
  Size count = 1;
  for (const Dimension& each : dimensions) count *= each.extent;
  return count;
}

/// From the lowest place to the highest.
Size reach_of(const std::vector<Dimension>& dimensions) {
  Size reach = 0;
  for (const auto& [extent, stride] : dimensions) reach += (extent - 1) * std::abs(stride);
  return reach;
}

Size offset_of(Size index, const std::vector<Dimension>& dimensions) {
  Size offset = 0;
  for (auto each = dimensions.rbegin(); each != dimensions.rend(); index /= each++->extent)
    offset += index % each->extent * each->stride;
  return offset;
}

/// The dimensions that have several values, the innermost first.
std::vector<Dimension> proper_dimensions(const ArrayMap& map) {
  std::vector<Dimension> all(map.axes.rbegin(), map.axes.rend());
  all.insert(all.end(), map.loops.rbegin(), map.loops.rend());
  std::erase_if(all, [](const Dimension& each) { return each.extent == 1; });
  return all;
}

/// The same without their signs, the shortest stride first.
std::vector<Dimension> by_stride(const ArrayMap& map) {
  std::vector<Dimension> all = proper_dimensions(map);
  for (Dimension& each : all) each.stride = std::abs(each.stride);
  std::ranges::stable_sort(all, {}, &Dimension::stride);
  return all;
}

bool follow_one_another(const std::vector<Dimension>& dimensions, Size unit) {
  for (const auto& [extent, stride] : dimensions) {
    if (stride != unit) return false;
    unit *= extent;
  }
  return true;
}

}  // namespace

Size PerDimension::product() const {
  return std::accumulate(begin(), end(), Size{1}, std::multiplies<>());
}

Size ArrayMap::transforms() const { return count_along(loops); }

Size ArrayMap::reals() const { return count_along(axes) * parts_of(domain); }

Size ArrayMap::span() const { return reach_of(axes) + value_length(); }

Size ArrayMap::whole_span() const { return reach_of(loops) + span(); }

// Two transforms meet if a whole number of distances is a whole number of strides, unless that only
// takes the values of one into the padding of the other's rows. At most two such numbers do.
std::optional<Size> ArrayMap::most_transforms() const {
  const Size least = stride() / std::gcd(stride(), distance()), row = axes.back().extent * stride();
  const Dimension rows = axes.size() > 1 ? axes.front() : Dimension{1, row};
  for (Size count = least; distance() < ceil_div(span(), count); count += least) {
    const Size shift = count * distance(), within = shift % rows.stride;
    if (within < row || (shift / rows.stride + 1 < rows.extent && rows.stride - within < row))
      return count;
  }
  return std::nullopt;
}

bool ArrayMap::has_default_distances() const {
  if (!inputs.empty()) return std::ranges::all_of(inputs, &ArrayMap::has_default_distances);
  Size room = value_length();
  for (const auto& [extent, stride] : axes) room = std::max(room, extent * std::abs(stride));
  return follow_one_another({loops.rbegin(), loops.rend()}, room);
}

bool ArrayMap::overlaps() const {
  // A dimension whose stride is past all the others together keeps its slices apart.
  std::vector<Dimension> rest = by_stride(*this);
  while (!rest.empty() && rest.back().stride * rest.back().extent > reach_of(rest)) rest.pop_back();
  if (rest.empty()) return false;
  if (rest.front().stride == 0) return true;
  if (rest.size() == 2) {
    const Size unit = std::gcd(rest[0].stride, rest[1].stride);
    return rest[1].stride / unit < rest[0].extent && rest[0].stride / unit < rest[1].extent;
  }
  std::vector<Size> places(count_along(rest));
  for (Size i = 0; i < count_of(places); ++i) places[i] = offset_of(i, rest);
  std::ranges::sort(places);
  return std::ranges::adjacent_find(places) != places.end();
}

bool ArrayMap::is_dense() const {
  Size lowest = origin;
  for (const auto& [extent, stride] : proper_dimensions(*this))
    lowest += std::min<Size>(0, (extent - 1) * stride);
  return open == OpenSpacing::None && inputs.empty() && lowest == 0 &&
         follow_one_another(by_stride(*this), value_length());
}

bool ArrayMap::is_contiguous() const {
  return arrays() == 1 && origin == 0 &&
         follow_one_another(proper_dimensions(*this), value_length());
}

// The axes are the last dimensions, and the first of them also has all before it.
std::vector<Size> ArrayMap::strides_along(const std::vector<Size>& extents) const {
  std::vector<Size> strides(extents.size());
  auto axis = axes.rbegin();
  for (Size i = count_of(extents) - 1; i >= 0; --i)
    strides[i] = axis != axes.rend() ? axis++->stride : strides[i + 1] * extents[i + 1];
  return strides;
}

Size ArrayMap::place_of(Size transform, Size real) const {
  Size array = 0;
  for (; real >= of_array(array).reals(); array += halves()) real -= of_array(array).reals();
  const ArrayMap& own = of_array(array);
  const Size value = real / parts_of(domain), part = real % parts_of(domain);
  return array * length + origin + offset_of(transform, own.loops) + offset_of(value, own.axes) +
         part * (split ? length : 1);
}

std::size_t Arrays::interleaved_loops() const {
  const auto interleaves = [](const ArrayMap& map, std::size_t loop) {
    const auto [extent, stride] = map.loops[loop];
    return extent > 1 && stride != 0 && std::abs(stride) < std::abs(map.stride());
  };
  std::size_t first = in.loops.size();
  while (first > 0 && (interleaves(in, first - 1) || interleaves(out, first - 1))) --first;
  return in.loops.size() - first;
}

Size Arrays::interleaved_transforms() const {
  return count_along({in.loops.end() - static_cast<Size>(interleaved_loops()), in.loops.end()});
}

}  // namespace volute
