#pragma once

#include <memory>
#include <vector>

#include "formula/number/complex.hpp"
#include "formula/spl/specification/arrays.hpp"
#include "machine/isa.hpp"

namespace volute {

enum class Placement {
  Aligned,      ///< to a cache line, as for timing
  Misaligned,   ///< 16 bytes past a cache line, as from malloc
  AfterGuard,   ///< directly after a page that may not be touched
  BeforeGuard,  ///< directly before such a page
  Unaligned,    ///< one real after such a page
};

/// An array of reals as generated code takes it. It starts as NaNs, or as integers of all ones.
class HostArray {
 public:
  HostArray(Size length, ScalarType type, Placement placement = Placement::Aligned);

  /// Room for so many bytes.
  static HostArray scratch(Size bytes) { return {ceil_div(bytes, 8), Precision::F64}; }

  [[nodiscard]] void* data() const { return memory_.get(); }
  [[nodiscard]] Size length() const { return length_; }
  /// The values are exact in its type.
  void assign(const std::vector<Real>& values);
  /// Back to NaNs.
  void clear();
  [[nodiscard]] std::vector<Real> values() const;

 private:
  Size length_;
  ScalarType type_;
  std::shared_ptr<void> memory_;
};

/// The bytes behind each pointer of a call, in the order of the function's parameters.
std::vector<Size> bytes_of_parameters(const Arrays& arrays, Precision precision);

/// The buffers of one call. The contents of a side are those of its arrays in a row, each filled up
/// with zeros to the length of the longest.
class CallBuffers {
 public:
  CallBuffers(const Arrays& arrays, Precision precision, Placement placement = Placement::Aligned);

  /// In the order of the function's parameters.
  [[nodiscard]] std::vector<void*> pointers() const;
  void assign_input(const std::vector<Real>& contents);
  void clear_output();
  [[nodiscard]] std::vector<Real> input() const;
  [[nodiscard]] std::vector<Real> output() const;

 private:
  Size in_length_;
  std::vector<HostArray> in_;
  /// In place, these share the memory of the input's.
  std::vector<HostArray> out_;
  /// These hold their stand-ins.
  std::vector<HostArray> diagonals_;
};

}  // namespace volute
