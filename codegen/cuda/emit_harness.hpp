// A stand-alone program that verifies a function on a GPU, and times it beside cuFFT and a copy.
#pragma once

#include <string>
#include <vector>

#include "codegen/ir/function.hpp"
#include "formula/reference/test_inputs.hpp"

namespace volute {

/// The text of formula/reference/sketch.h.
std::string_view sketch_source();

/// What a harness knows of the exact results. See formula/reference/sketch.h.
struct Sketch {
  Sketch(const Specification& specification, Precision precision);

  TestInputs inputs;
  std::vector<Real> sums;
  /// For each input, the norm to which its error is relative.
  std::vector<Real> sizes;
  double bound = 0;
};

/// The text of NAME_harness.cu.
std::string emit_harness(const Function& function, const Sketch& sketch);

}  // namespace volute
