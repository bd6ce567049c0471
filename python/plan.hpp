// Generated code, with the loops that take it over NumPy's arrays.
#pragma once

#include <span>
#include <vector>

#include "driver/api/volute.hpp"
#include "python/arrays.hpp"

namespace volute::python {

/// Scratch that is very large comes with each call instead, so that no idle code holds it.
inline bool keeps_scratch(const CompiledFunction& code) { return code.work_bytes() <= 64 << 20; }

/// It is for arrays of one shape, dtype and strides each, and does not check them.
/// volute/layout.py works it out.
class Plan {
 public:
  /// From a `volute.layout.Description`.
  explicit Plan(const Argument& description);

  /// The operands are the input, the output or null for a new one, and any diagonals. Gives the
  /// output, or null if that overlaps another operand.
  [[nodiscard]] Object run(std::span<PyArrayObject* const> operands) const;

  /// The strides count bytes.
  struct Loop {
    npy_intp extent;
    npy_intp in_stride;
    npy_intp out_stride;
  };

  /// A call of one function for each trip of some loops.
  struct Pass {
    CompiledFunction code;
    void* function;
    /// The scratch that the function takes from each thread, if it keeps none.
    npy_intp work_bytes;
    /// The outermost first, and at least one.
    std::vector<Loop> loops;
    npy_intp trips;
    /// The trips are divided among so many threads.
    npy_intp threads;
    bool reads_output;
    /// From each array's first value to the function's pointer.
    npy_intp in_offset;
    npy_intp out_offset;
    /// How much of the next trip's input and output to ask for before a call.
    npy_intp in_ahead;
    npy_intp out_ahead;
  };

 private:
  std::vector<npy_intp> shape_;
  std::vector<npy_intp> strides_;
  int type_;
  std::vector<Pass> passes_;
  /// For all threads of any pass.
  npy_intp work_bytes_ = 0;
};

}  // namespace volute::python
