// The part of a call from Python that has to be quick: from NumPy's arrays to the C function.
//
// It only takes arrays that the function can use as they are. For all others it gives None, and
// volute/transform.py converts them or says what is wrong.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

#include "driver/api/volute.hpp"

namespace volute::python {

using Shape = std::vector<Py_ssize_t>;

/// The last axes of an input, and those of its output.
struct Form {
  Shape input;
  Shape output;
};

/// The code for one precision of a formula, and for some sizes of input.
struct Specialisation {
  CompiledFunction code;
  void* address = nullptr;
  /// NumPy's numbers for the dtypes of the input, the output and each diagonal.
  std::vector<int> types;
  /// It takes inputs from the first number of elements, up to but without the second.
  std::pair<Py_ssize_t, Py_ssize_t> sizes;
  /// Whether the arrays of the next transform are asked for before each call.
  bool prefetches = false;
};

class Dispatcher {
 public:
  /// The first form that fits an input is used. The diagonals are names with their shapes.
  Dispatcher(std::vector<Form> forms, const std::vector<std::pair<std::string, Shape>>& diagonals);

  void add(Specialisation specialisation);
  /// Gives the output. `out` may be None.
  [[nodiscard]] nanobind::object run(nanobind::handle x, nanobind::handle out,
                                     nanobind::handle diagonals) const;

 private:
  std::vector<Form> forms_;
  std::vector<std::pair<nanobind::str, Shape>> diagonals_;
  std::vector<Specialisation> specialisations_;
};

/// Loads NumPy's C interface.
void import_numpy();

}  // namespace volute::python
