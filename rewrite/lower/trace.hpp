// Following an index through an index map: from an output back to the input that it comes from.
#pragma once

#include <optional>
#include <span>

#include "formula/spl/specification/arrays.hpp"
#include "rewrite/lower/factors.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

/// output[index] = scale · input[source], or zero if there is no source. A scale that is not real
/// applies to the complex value of which the index is a part.
// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
struct Origin {
  Access source;
  Scale scale{};
};

/// Traces the indices of one loop nest, and keeps what stood in the way.
class Tracer {
 public:
  Origin trace(const Factor& map, const Index& index);

  /// Follows an index of a whole batch to its place in the caller's arrays. The digits are those of
  /// the index, the lowest first.
  Index place_of(std::span<const Dimension> digits, bool fixed_part, const Index& index);

  /// Both note the refinement that would help. A comparison that has no one answer fails.
  Division split(const Index& index, Size divisor);
  bool below(const Index& index, Size bound);

  /// A refinement of the loop nest that would give simpler origins, or make them possible.
  [[nodiscard]] const std::optional<Refinement>& wish() const { return wish_; }
  /// Whether some origin could not be found, so that the results mean nothing.
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  Origin through_sum(const Factor& map, const Index& index);
  Origin through_block(const Factor& map, const Index& index);
  Access source_row(const Formula& gather, const Index& row);

  struct Folded {
    Access place;
    bool conjugated = false;
  };
  Folded column_of(const spl::Fold& fold, const Index& bin);
  Folded bin_of(const spl::Fold& fold, const Index& column);

  Scale on_imaginary_part(const Index& index, int factor);
  Scale diagonal_at(const Factor& map, const Index& index);

  std::optional<Refinement> wish_;
  bool failed_ = false;
};

/// The index map that takes each value back to where it came from, with the same scale factors, so
/// that tracing through it follows a value forwards. Nothing if a value has several destinations,
/// or a destination no value.
std::optional<Factor> reversed(const Factor& map);

}  // namespace volute
