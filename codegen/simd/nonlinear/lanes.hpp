// Expressions on vectors of one width, for arithmetic that is not linear.
#pragma once

#include "codegen/simd/block_builder.hpp"

namespace volute {

/// A vector in a block that is being built. Each operation on it emits its instruction as written.
class Lanes {
 public:
  Lanes(BlockBuilder& builder, Size width, Node node)
      : builder_(&builder), width_(width), node_(node) {}

  [[nodiscard]] Node node() const { return node_; }
  [[nodiscard]] FloatFormat format() const { return format_of(builder_->target().precision); }
  /// The bits of a real.
  [[nodiscard]] int bits() const {
    return 8 * static_cast<int>(bytes_of(builder_->target().precision));
  }
  /// The power of two from which on a unit in the last place is 1. The low bits of a number from
  /// there to twice that are an integer.
  [[nodiscard]] double unit_base() const;

  /// A constant of this width. It may be infinite, or a negative zero.
  [[nodiscard]] Lanes constant(double value) const;
  [[nodiscard]] Lanes with(Op op, const Lanes& b) const;
  [[nodiscard]] Lanes with(Op op, double b) const { return with(op, constant(b)); }
  /// Its bits, moved left by a positive count and right by a negative one.
  [[nodiscard]] Lanes shifted(int count) const;

  friend Lanes multiply_add(const Lanes& a, const Lanes& b, const Lanes& c);
  friend Lanes select(const Lanes& mask, const Lanes& then, const Lanes& otherwise);
  friend Lanes square_root(const Lanes& a);
  friend Lanes operator-(const Lanes& a);

 private:
  [[nodiscard]] Lanes emit(Op op, Node a, Node b = no_node, Node c = no_node) const;

  BlockBuilder* builder_;
  Size width_;
  Node node_;
};

template <class T>
concept LanesOrNumber = std::same_as<T, Lanes> || std::is_arithmetic_v<T>;

Lanes operator+(const Lanes& a, const LanesOrNumber auto& b) { return a.with(Op::Add, b); }
Lanes operator-(const Lanes& a, const LanesOrNumber auto& b) { return a.with(Op::Subtract, b); }
Lanes operator*(const Lanes& a, const LanesOrNumber auto& b) { return a.with(Op::Multiply, b); }
Lanes operator/(const Lanes& a, const LanesOrNumber auto& b) { return a.with(Op::Divide, b); }
Lanes operator&(const Lanes& a, const LanesOrNumber auto& b) { return a.with(Op::And, b); }
Lanes operator|(const Lanes& a, const LanesOrNumber auto& b) { return a.with(Op::Or, b); }
Lanes operator^(const Lanes& a, const LanesOrNumber auto& b) { return a.with(Op::Xor, b); }
Lanes is_less(const Lanes& a, const LanesOrNumber auto& b) { return a.with(Op::Less, b); }
Lanes is_equal(const Lanes& a, const LanesOrNumber auto& b) { return a.with(Op::Equal, b); }
inline Lanes is_greater(const Lanes& a, double b) { return is_less(a.constant(b), a); }
inline Lanes is_number(const Lanes& a) { return is_equal(a, a); }
/// The bound is not NaN, and takes the place of an `a` that is.
Lanes at_most(const Lanes& a, const LanesOrNumber auto& bound) {
  return a.with(Op::Minimum, bound);
}
Lanes at_least(const Lanes& a, const LanesOrNumber auto& bound) {
  return a.with(Op::Maximum, bound);
}

inline Lanes sign_bit(const Lanes& a) { return a & -0.0; }
inline Lanes magnitude(const Lanes& a) { return a.constant(-0.0).with(Op::AndNot, a); }

/// The same number, if it is below 2^100, but a compiler that may reorder sums cannot see through
/// it. NaN is lost.
inline Lanes fenced(const Lanes& a) { return at_most(a, 0x1p100); }

/// The nearest integer, with ties to even, for magnitudes below half the unit base.
Lanes nearest_integer(const Lanes& a);
/// The integer that the bits of a vector are, less an offset. It is below the unit base.
Lanes integer_in_bits(const Lanes& a, double offset = 0);
/// The largest power of two up to a normal magnitude, and 2 over such a power.
Lanes power_below(const Lanes& a);
Lanes two_over_power(const Lanes& power);

}  // namespace volute
