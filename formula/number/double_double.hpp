// About 100 significant bits as the sum of two doubles, after Dekker (1971), "A floating-point
// technique for extending the available precision". It has a double's range, and checks nothing.
#pragma once

#include <bit>
#include <cstdint>

namespace volute {

struct DoubleDouble {
  /// The value rounded to a double, and what that leaves.
  double high = 0;
  double low = 0;

  static constexpr DoubleDouble exact_sum(double a, double b) {
    const double sum = a + b, from_b = sum - a;
    return {sum, (a - (sum - from_b)) + (b - from_b)};
  }

  /// The same for |a| ≥ |b|.
  static constexpr DoubleDouble ordered_sum(double a, double b) {
    return {a + b, b - ((a + b) - a)};
  }

  /// The first 26 bits.
  static constexpr double upper_half(double x) {
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) >> 27U << 27U);
  }

  friend constexpr DoubleDouble operator-(DoubleDouble x) { return {-x.high, -x.low}; }

  friend constexpr DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble sum = exact_sum(a.high, b.high);
    return ordered_sum(sum.high, sum.low + (a.low + b.low));
  }

  friend constexpr DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }

  /// The three large products of halves are exact, so a compiler may fuse them with sums or not.
  friend constexpr DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    const double a1 = upper_half(a.high), a2 = a.high - a1;
    const double b1 = upper_half(b.high), b2 = b.high - b1;
    const DoubleDouble two = ordered_sum(a1 * b1, a1 * b2), three = ordered_sum(two.high, a2 * b1);
    return ordered_sum(three.high,
                       (two.low + three.low) + (a2 * b2 + a.high * b.low + a.low * b.high));
  }

  /// The second quotient corrects the first.
  friend constexpr DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
    const double first = a.high / b.high;
    return ordered_sum(first, (a - b * DoubleDouble{first}).high / b.high);
  }
};

/// π.
constexpr DoubleDouble half_turn{0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53};

}  // namespace volute
