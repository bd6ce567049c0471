#pragma once

namespace volute {

/// A binary floating-point type, with its figures as std::numeric_limits counts them.
struct FloatFormat {
  int digits;
  int max_exponent;

  /// With all of a Real's range.
  static constexpr FloatFormat boundless(int digits) { return {digits, 1 << 30}; }
};

}  // namespace volute
