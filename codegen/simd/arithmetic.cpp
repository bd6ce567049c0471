#include "codegen/simd/arithmetic.hpp"

#include <algorithm>
#include <utility>

namespace volute {
namespace {

using Value = Arithmetic::Value;

bool is_zero(const Value& x) { return x.node == no_node; }
bool has_unit_weight(const Value& x) { return abs(x.weight) == 1; }

}  // namespace

Value Arithmetic::scaled(Value x, const Real& factor) {
  if (is_zero(x) || factor == 0) return {};
  if (!may_merge(x.weight, factor)) x = with_unit_weight(x);
  const Real weight = x.weight * factor;
  return {x.node, same_magnitude(1, weight) ? sign_of(weight) : weight};
}

Node Arithmetic::materialise(Value x) {
  if (is_zero(x)) return builder_.constant(lanes_, {0});
  if (has_unit_weight(x)) return x.weight > 0 ? x.node : builder_.emit(Op::Negate, lanes_, x.node);
  const auto multiply_by = [&](const Real& factor) {
    return builder_.emit(Op::Multiply, lanes_, builder_.constant(lanes_, {factor}), x.node);
  };
  // A factor that is too small for the precision still leaves something of a large value.
  const int least = 3 - format_of(builder_.target().precision).max_exponent;
  if (exponent_of(x.weight) < least && exponent_of(x.weight) > 2 * least)
    x = {multiply_by(ldexp(Real(1), least)), ldexp(x.weight, -least)};
  return multiply_by(x.weight);
}

Value Arithmetic::with_unit_weight(const Value& x) {
  return {materialise({x.node, abs(x.weight)}), sign_of(x.weight)};
}

Value Arithmetic::with_weight_near_one(const Value& x) {
  return is_near_one(x.weight) ? x : with_unit_weight(x);
}

Value Arithmetic::add(const Value& a, const Value& b) {
  if (is_zero(a) || is_zero(b)) return is_zero(a) ? b : a;
  if (same_magnitude(a.weight, b.weight) && is_near_one(a.weight)) {
    // A sum and a difference of two products both keep the earlier one, and so share it.
    const bool b_fuses =
        fusable_.contains(b.node) && (!fusable_.contains(a.node) || b.node > a.node);
    if (const auto [product, addend] = b_fuses ? std::pair(b, a) : std::pair(a, b);
        fusable_.contains(product.node)) {
      const auto [u, x, unused] = builder_[product.node].operands;
      return fuse(product.weight, u, x, addend);
    }
    if (sign_of(a.weight) == sign_of(b.weight)) {
      return {builder_.emit(Op::Add, lanes_, std::min(a.node, b.node), std::max(a.node, b.node)),
              a.weight};
    }
    const auto [plus, minus] = a.weight > 0 ? std::pair(a, b) : std::pair(b, a);
    return {builder_.emit(Op::Subtract, lanes_, plus.node, minus.node), plus.weight};
  }
  if (!fused_) {
    const Value first = with_unit_weight(a);
    return add(first, with_unit_weight(b));
  }
  // A unit weight goes outside, where it is free. Otherwise the larger does, which bounds the
  // ratio.
  const bool a_outside =
      has_unit_weight(a) || (!has_unit_weight(b) && abs(a.weight) > abs(b.weight));
  const Value outer = with_weight_near_one(a_outside ? a : b), &inner = a_outside ? b : a;
  const Real ratio = abs(inner.weight / outer.weight);
  if (!Magnitudes(ratio).is_safe()) return add(outer, with_unit_weight(inner));
  return fuse(inner.weight, builder_.constant(lanes_, {ratio}), inner.node, outer);
}

Value Arithmetic::weighted_sum(const Value& x, const Real& a, const Value& y, const Real& b) {
  const Value first = scaled(x, a);
  return add(first, scaled(y, b));
}

std::vector<Value> Arithmetic::apply(const LinearDag& dag, const std::vector<Value>& x) {
  std::vector<Value> values = x;
  const auto along = [&](const LinearDag::Edge& edge) {
    return edge.node < 0 ? Value{} : scaled(values[edge.node], edge.weight);
  };
  for (const auto& [a, b] : dag.sums) {
    const Value first = along(a);
    values.push_back(add(first, along(b)));
  }
  std::vector<Value> y(dag.outputs.size());
  std::ranges::transform(dag.outputs, y.begin(), along);
  return y;
}

Value Arithmetic::multiply(Value x, Node u) {
  if (is_zero(x)) return x;
  x = with_weight_near_one(x);
  return {builder_.emit(Op::Multiply, lanes_, u, x.node), x.weight};
}

Value Arithmetic::fusable_product(const Value& x, Node u) {
  const Value product = multiply(x, u);
  if (fused_ && !is_zero(product)) fusable_.insert(product.node);
  return product;
}

Value Arithmetic::product(const Value& x, const Value& y) {
  if (is_zero(y)) return y;
  const Value factor = with_weight_near_one(y);
  return scaled(fusable_product(x, factor.node), factor.weight);
}

Value Arithmetic::dot(Value x, Node u, Value y, Node v) {
  if (!fused_ || is_zero(x) || is_zero(y)) {
    const Value first = multiply(x, u);
    return add(first, multiply(y, v));
  }
  if (!same_magnitude(x.weight, y.weight) || !is_near_one(x.weight)) {
    x = with_unit_weight(x);
    y = with_unit_weight(y);
  }
  return fuse(x.weight, u, x.node, multiply(y, v));
}

Value Arithmetic::add_rotated(Value a, Value b) {
  if (is_zero(b)) return a;
  // The weight of a goes outside, so it may not be much the smaller.
  if (!is_zero(a))
    a = abs(b.weight) > 2 * abs(a.weight) ? with_unit_weight(a) : with_weight_near_one(a);
  if (!Magnitudes(b.weight).is_safe()) b = with_unit_weight(b);
  if (builder_.target().isa->complex_arithmetic && !is_zero(a)) {
    const Real ratio = b.weight / a.weight;
    return {same_magnitude(ratio, 1)
                ? builder_.emit(ratio > 0 ? Op::AddRotated : Op::SubtractRotated, lanes_, a.node,
                                b.node)
                : builder_.emit(Op::MultiplyAddRotated, lanes_, builder_.constant(lanes_, {ratio}),
                                b.node, a.node),
            a.weight};
  }
  const Node exchanged = swapped(b).node;
  const auto alternating = [&](const Real& magnitude) {
    std::vector<Real> values(lanes_, magnitude);
    for (Size lane = 0; lane < lanes_; lane += 2) values[lane] = -magnitude;
    return builder_.constant(lanes_, values);
  };
  if (is_zero(a)) return {builder_.emit(Op::Multiply, lanes_, alternating(b.weight), exchanged), 1};
  const Node ratio = alternating(abs(b.weight / a.weight));
  const Real magnitude = abs(a.weight);
  if (fused_) return fuse(b.weight, ratio, exchanged, a);
  return add(
      a, {builder_.emit(Op::Multiply, lanes_, ratio, exchanged), sign_of(b.weight) * magnitude});
}

Value Arithmetic::swapped(const Value& x) {
  if (is_zero(x)) return x;
  std::vector<Element> elements(lanes_);
  for (int lane = 0; lane < lanes_; ++lane) elements[lane] = {x.node, lane ^ 1};
  return {shuffler_.assemble(elements), x.weight};
}

std::pair<Value, Value> Arithmetic::multiply_parts(const Value& x, const Value& y, Node re, Node im,
                                                   const Real& sign) {
  return {dot(x, re, scaled(y, -sign), im), dot(y, re, scaled(x, sign), im)};
}

Value Arithmetic::multiply_pairs(Value x, Node re, Node im, const Real& sign) {
  if (is_zero(x)) return x;
  if (sign < 0 || !builder_.target().isa->negated_addends) {
    const Value along = multiply(x, re);
    return add_rotated(along, scaled(multiply(x, im), sign));
  }
  x = with_weight_near_one(x);
  return {builder_.emit(Op::MultiplyAlternate, lanes_, re, x.node, multiply(swapped(x), im).node),
          x.weight};
}

Value Arithmetic::multiply_complex(Value x, Node u) {
  if (is_zero(x)) return x;
  x = with_weight_near_one(x);
  return {builder_.emit(Op::MultiplyComplex, lanes_, u, x.node), x.weight};
}

Value Arithmetic::fuse(const Real& product_sign, Node a, Node b, const Value& c) {
  if (c.weight < 0 && !builder_.target().isa->negated_addends)
    return scaled(fuse(-product_sign, a, b, scaled(c, -1)), -1);
  const Op op = product_sign > 0
                    ? (c.weight > 0 ? Op::MultiplyAdd : Op::MultiplySubtract)
                    : (c.weight > 0 ? Op::NegatedMultiplyAdd : Op::NegatedMultiplySubtract);
  return {builder_.emit(op, lanes_, a, b, c.node), abs(c.weight)};
}

}  // namespace volute
