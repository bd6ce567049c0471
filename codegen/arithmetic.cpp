#include "codegen/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace volute {
namespace {

using Value = Arithmetic::Value;

bool is_zero(const Value& x) { return x.node == no_node; }
bool has_unit_weight(const Value& x) { return std::abs(x.weight) == 1; }
Real sign_of(Real x) { return x < 0 ? -1 : 1; }

}  // namespace

Value Arithmetic::scaled(const Value& x, Real factor) {
  const Real weight = x.weight * factor;
  if (weight == 0) return {};
  return {x.node, same_magnitude(1, weight) ? sign_of(weight) : weight};
}

Node Arithmetic::materialise(const Value& x) {
  if (is_zero(x)) return builder_.constant(lanes_, {0});
  if (has_unit_weight(x)) return x.weight > 0 ? x.node : builder_.emit(Op::Negate, lanes_, x.node);
  return builder_.emit(Op::Multiply, lanes_, builder_.constant(lanes_, {x.weight}), x.node);
}

Value Arithmetic::with_unit_weight(const Value& x) {
  return {materialise({x.node, std::abs(x.weight)}), sign_of(x.weight)};
}

Value Arithmetic::add(const Value& a, const Value& b) {
  if (is_zero(a) || is_zero(b)) return is_zero(a) ? b : a;
  if (same_magnitude(a.weight, b.weight)) {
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
      has_unit_weight(a) || (!has_unit_weight(b) && std::abs(a.weight) > std::abs(b.weight));
  const auto [outer, inner] = a_outside ? std::pair(a, b) : std::pair(b, a);
  const Node ratio = builder_.constant(lanes_, {std::abs(inner.weight / outer.weight)});
  return fuse(inner.weight, ratio, inner.node, outer);
}

std::vector<Value> Arithmetic::apply(const Network& network, const std::vector<Value>& x) {
  std::vector<Value> values = x;
  const auto along = [&](const Network::Edge& edge) {
    return edge.node < 0 ? Value{} : scaled(values[edge.node], edge.weight);
  };
  for (const auto& [a, b] : network.sums) values.push_back(add(along(a), along(b)));
  std::vector<Value> y(network.outputs.size());
  std::transform(network.outputs.begin(), network.outputs.end(), y.begin(), along);
  return y;
}

Value Arithmetic::multiply(const Value& x, Node u) {
  return is_zero(x) ? x : Value{builder_.emit(Op::Multiply, lanes_, u, x.node), x.weight};
}

Value Arithmetic::fusable_product(const Value& x, Node u) {
  const Value product = multiply(x, u);
  if (fused_ && !is_zero(product)) fusable_.insert(product.node);
  return product;
}

Value Arithmetic::dot(Value x, Node u, Value y, Node v) {
  if (!fused_ || is_zero(x) || is_zero(y)) {
    const Value first = multiply(x, u);
    return add(first, multiply(y, v));
  }
  if (!same_magnitude(x.weight, y.weight)) {
    x = with_unit_weight(x);
    y = with_unit_weight(y);
  }
  return fuse(x.weight, u, x.node, multiply(y, v));
}

Value Arithmetic::add_rotated(const Value& a, const Value& b) {
  if (is_zero(b)) return a;
  const Node exchanged = swapped(b).node;
  const auto alternating = [&](Real magnitude) {
    std::vector<Real> values(lanes_, magnitude);
    for (Size lane = 0; lane < lanes_; lane += 2) values[lane] = -magnitude;
    return builder_.constant(lanes_, values);
  };
  if (is_zero(a)) return {builder_.emit(Op::Multiply, lanes_, alternating(b.weight), exchanged), 1};
  const Node ratio = alternating(std::abs(b.weight / a.weight));
  const Real magnitude = std::abs(a.weight);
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

Value Arithmetic::multiply_complex(const Value& x, Node re, Node im) {
  if (is_zero(x)) return x;
  return {builder_.emit(Op::MultiplyAlternate, lanes_, re, x.node, multiply(swapped(x), im).node),
          x.weight};
}

Value Arithmetic::fuse(Real product_sign, Node a, Node b, const Value& c) {
  if (c.weight < 0 && !builder_.target().isa->negated_addends)
    return scaled(fuse(-product_sign, a, b, scaled(c, -1)), -1);
  const Op op = product_sign > 0
                    ? (c.weight > 0 ? Op::MultiplyAdd : Op::MultiplySubtract)
                    : (c.weight > 0 ? Op::NegatedMultiplyAdd : Op::NegatedMultiplySubtract);
  return {builder_.emit(op, lanes_, a, b, c.node), std::abs(c.weight)};
}

}  // namespace volute
