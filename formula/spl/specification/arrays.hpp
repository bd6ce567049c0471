// Where a formula's values lie in the caller's memory.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "formula/number/fixed_point.hpp"
#include "formula/number/types.hpp"
#include "formula/spl/formula.hpp"

namespace volute {

/// A number for each dimension, the outermost first. Mostly there is just one.
struct PerDimension : std::vector<Size> {
  PerDimension() = default;
  PerDimension(Size only) : vector{only} {}  // NOLINT(google-explicit-constructor)
  explicit PerDimension(std::vector<Size> all) : vector(std::move(all)) {}

  [[nodiscard]] Size product() const;
};

/// As in FFTW's guru interface, a complex value counting once. Negative numbers go backwards from
/// the far end, so the arrays always start at their lowest address.
struct Spacing {
  /// From one value to the next. A single number takes a transform of several dimensions as one
  /// row-major sequence.
  PerDimension stride = 1;
  /// From one transform to the next, for each dimension of the batch. With none, each transform
  /// follows the one before it.
  PerDimension distance{};
};

constexpr Size max_inputs = 8;

/// What a user asks for.
struct DataLayout {
  PerDimension batch = 1;
  Spacing in{};
  Spacing out{};
  /// Real and imaginary parts are in separate arrays.
  bool split = false;
  /// The input and the output are one array. Beside a real side, that is a split side's first.
  bool in_place = false;

  /// How the arrays store each real, where that is not the precision.
  std::optional<ScalarType> in_type{};
  std::optional<ScalarType> out_type{};
  /// If there are several input arrays: how many values of each transform each holds.
  std::vector<Size> inputs{};
  /// In fixed point.
  std::optional<Shift> shift{};

  [[nodiscard]] Size transforms() const { return batch.product(); }
  /// Whether each side is what another library's transform would take: one array of the precision.
  [[nodiscard]] bool is_plain() const { return !in_type && !out_type && inputs.empty() && !shift; }
  /// Whether each side has one positive stride, and at most one distance, which is not negative.
  [[nodiscard]] bool is_simple() const;
};

struct Dimension {
  Size extent;
  /// In reals.
  Size stride;

  friend bool operator==(const Dimension&, const Dimension&) = default;
};

/// Which of the caller's spacings is a parameter of the function.
enum class OpenSpacing { None, Stride, Distance };

/// One side of a function.
struct ArrayMap {
  Domain domain;
  /// Whether there are two arrays, with the same place for both parts of a value.
  bool split;
  /// The dimensions of the batch, and those of one transform. Each list has the outermost first,
  /// and is not empty.
  std::vector<Dimension> loops;
  std::vector<Dimension> axes;
  /// The place of the first value, which is above 0 only with negative strides.
  Size origin = 0;
  /// The reals in each array.
  Size length = 0;
  OpenSpacing open = OpenSpacing::None;
  std::optional<ScalarType> type{};
  /// For several inputs, the map of each. The rest of this one then stands for the longest, but
  /// that its axis has the values of all.
  std::vector<ArrayMap> inputs{};

  [[nodiscard]] Size transforms() const;
  /// The innermost of each, in reals.
  [[nodiscard]] Size distance() const { return loops.back().stride; }
  [[nodiscard]] Size stride() const { return axes.back().stride; }
  /// With an open spacing, the reals come in runs of so many, which lie that spacing apart; else 0.
  /// The strides and the length count as if the runs touched.
  [[nodiscard]] Size run() const {
    return open == OpenSpacing::Stride ? stride() : open == OpenSpacing::Distance ? distance() : 0;
  }
  /// The pointers of one input, and of the whole side.
  [[nodiscard]] Size halves() const { return split ? 2 : 1; }
  [[nodiscard]] Size arrays() const { return halves() * std::max<Size>(count_of(inputs), 1); }
  /// The map of the input to which a pointer belongs.
  [[nodiscard]] const ArrayMap& of_array(Size array) const {
    return inputs.empty() ? *this : inputs[array / halves()];
  }
  /// The reals that one value has in one array.
  [[nodiscard]] Size value_length() const { return parts_of(domain) / halves(); }
  /// The reals of one transform.
  [[nodiscard]] Size reals() const;
  /// The reals of an array from the lowest of one transform to its highest.
  [[nodiscard]] Size span() const;
  /// The same for the whole batch.
  [[nodiscard]] Size whole_span() const;
  /// For a simple layout: how many transforms fit before one meets another; nothing if any number
  /// does.
  [[nodiscard]] std::optional<Size> most_transforms() const;
  /// Whether each transform follows the one before it, as in a layout that gives no distances.
  [[nodiscard]] bool has_default_distances() const;
  /// Whether two values have the same place.
  [[nodiscard]] bool overlaps() const;
  /// Whether the reals of the batch fill the arrays from their start on, in some order.
  [[nodiscard]] bool is_dense() const;
  /// Whether they do so in their own order, in one array.
  [[nodiscard]] bool is_contiguous() const;
  /// The stride along each of the formula's extents on this side.
  [[nodiscard]] std::vector<Size> strides_along(const std::vector<Size>& extents) const;
  /// Where a real of a transform lies, if the arrays follow one another at `length`.
  [[nodiscard]] Size place_of(Size transform, Size real) const;
};

struct Arrays {
  ArrayMap in;
  ArrayMap out;
  bool in_place = false;
  /// Each is contiguous and interleaved, and serves the whole batch.
  std::vector<NamedDiagonal> diagonals{};
  /// The leaves whose entries are computed from those.
  std::vector<Formula> computed{};
  std::optional<Shift> shift{};

  /// How many of the batch's last dimensions are interleaved with the transform: along those, like
  /// values of neighbouring transforms are closer than neighbouring values.
  [[nodiscard]] std::size_t interleaved_loops() const;
  /// The transforms along those dimensions.
  [[nodiscard]] Size interleaved_transforms() const;
};

enum class End { Input, Output };

/// The factor that gives an end of a product its dimensions: the outermost that is no diagonal,
/// Map of one argument or FFTShift in several dimensions.
Formula factor_at(const Formula& formula, End end);

/// The extents of a formula's input and of its output: those of a named transform, those of the
/// operands of a tensor product in turn, or those of the factors at the ends of a product. Any
/// other formula has one dimension.
struct Extents {
  std::vector<Size> in;
  std::vector<Size> out;
};
Extents extents_of(const Formula& formula);

/// Throws BadInput for a layout that has no meaning for the formula.
Arrays arrays_for(const Formula& formula, const DataLayout& layout = {});

/// Whether that is because two outputs have the same place.
bool outputs_overlap(const Formula& formula, const DataLayout& layout);

/// The arrays with an open spacing. The other spacing is 1.
Arrays arrays_for(const Formula& formula, DataLayout layout, OpenSpacing open);

}  // namespace volute
