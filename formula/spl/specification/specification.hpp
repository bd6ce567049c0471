#pragma once

#include "formula/spl/specification/arrays.hpp"
#include "formula/spl/specification/norm.hpp"

namespace volute {

/// All that decides the results of a generated function, and their places.
struct Specification {
  Formula formula;
  Norm norm = Norm::None;
  DataLayout layout{};

  /// Both throw BadInput if the parts do not go together.
  [[nodiscard]] Formula matrix() const { return normalised(formula, norm); }
  [[nodiscard]] Arrays arrays() const { return arrays_for(formula, layout); }
  /// For a simple layout: those of the first transform, which keep the distance to the next.
  [[nodiscard]] Arrays arrays_of_one() const {
    arrays_for(formula, layout);  // The whole batch has to be valid.
    DataLayout one = layout;
    one.batch = 1;
    return arrays_for(formula, one);
  }
};

}  // namespace volute
