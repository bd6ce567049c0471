#include "codegen/simd/nonlinear/lanes.hpp"

#include <cmath>
#include <limits>

namespace volute {

double Lanes::unit_base() const { return std::ldexp(1.0, format().digits - 1); }

Lanes Lanes::constant(double value) const {
  return {*builder_, width_, builder_->exact_constant(width_, value)};
}

Lanes Lanes::with(Op op, const Lanes& b) const { return emit(op, node_, b.node_); }

Lanes Lanes::shifted(int count) const {
  return {*builder_, width_,
          builder_->emit({.op = count > 0 ? Op::ShiftLeft : Op::ShiftRight,
                          .lanes = static_cast<int>(width_),
                          .operands = {node_, no_node, no_node},
                          .immediate = std::abs(count)})};
}

Lanes Lanes::emit(Op op, Node a, Node b, Node c) const {
  return {*builder_, width_, builder_->emit(op, width_, a, b, c)};
}

Lanes multiply_add(const Lanes& a, const Lanes& b, const Lanes& c) {
  return a.builder_->target().isa->fma ? a.emit(Op::MultiplyAdd, a.node_, b.node_, c.node_)
                                       : a * b + c;
}

Lanes select(const Lanes& mask, const Lanes& then, const Lanes& otherwise) {
  return mask.emit(Op::Select, mask.node_, then.node_, otherwise.node_);
}

Lanes square_root(const Lanes& a) { return a.emit(Op::SquareRoot, a.node_); }

Lanes operator-(const Lanes& a) { return a.emit(Op::Negate, a.node_); }

// The sum has the bits of the unit base anyway. Setting them keeps a compiler that reorders sums
// from cancelling the two constants.
Lanes nearest_integer(const Lanes& a) {
  const double middle = 1.5 * a.unit_base();
  return fenced(((a + middle) | a.unit_base()) - middle);
}

Lanes integer_in_bits(const Lanes& a, double offset) {
  return (a | a.unit_base()) - (a.unit_base() + offset);
}

// Infinity has all bits of the exponent, and no others.
Lanes power_below(const Lanes& a) { return a & std::numeric_limits<double>::infinity(); }

Lanes two_over_power(const Lanes& power) { return power ^ std::numeric_limits<double>::infinity(); }

}  // namespace volute
