// Selects the arithmetic instructions for vectors of one width.
//
// A constant factor is carried beside its vector, and not multiplied in. With fused multiply-adds,
// a·x + b·y is a·(x + (b/a)·y): one instruction, whose outer factor fuses into its users in turn.
// So a DFT codelet has no multiplication by itself.
//
// The vector is then larger or smaller than its value, so only a factor near one is carried past an
// operation, and factors merge only while their product is safe. See formula/number/magnitudes.hpp.
#pragma once

#include <set>
#include <vector>

#include "codegen/dag/linear_dag.hpp"
#include "codegen/simd/nonlinear/lanes.hpp"
#include "codegen/simd/shuffler.hpp"

namespace volute {

class Arithmetic {
 public:
  /// weight · node, or zero.
  using Value = LinearDag::Edge;

  Arithmetic(BlockBuilder& builder, Shuffler& shuffler, Size lanes)
      : builder_(builder), shuffler_(shuffler), lanes_(lanes), fused_(builder.target().isa->fma) {}

  static Value of(Node node) { return node == no_node ? Value{} : Value{node, 1}; }
  Value scaled(Value x, const Real& factor);

  /// The vector itself, with its factor multiplied in.
  Node materialise(Value x);
  Lanes as_lanes(const Value& x) { return {builder_, lanes_, materialise(x)}; }
  Value constant(const Real& c) { return c == 0 ? Value{} : of(builder_.constant(lanes_, {c})); }

  Value add(const Value& a, const Value& b);
  /// a · x + b · y.
  Value weighted_sum(const Value& x, const Real& a, const Value& y, const Real& b);
  std::vector<Value> apply(const LinearDag& dag, const std::vector<Value>& x);

  /// x · u, for a vector of factors.
  Value multiply(Value x, Node u);
  /// The same, which an addition that uses it turns into a multiply-add.
  Value fusable_product(const Value& x, Node u);
  /// The same for two values.
  Value product(const Value& x, const Value& y);
  /// x · u + y · v.
  Value dot(Value x, Node u, Value y, Node v);
  /// The parts of (x + i · y) · (re + sign · i · im).
  std::pair<Value, Value> multiply_parts(const Value& x, const Value& y, Node re, Node im,
                                         const Real& sign = 1);

  // For vectors of complex values, with the real parts in the even lanes.

  /// a + i · b.
  Value add_rotated(Value a, Value b);
  /// x with its real and imaginary parts exchanged.
  Value swapped(const Value& x);
  /// x · (re + sign · i · im), where each factor stands in both lanes of its value.
  Value multiply_pairs(Value x, Node re, Node im, const Real& sign = 1);
  /// x · u, for an instruction set with complex arithmetic.
  Value multiply_complex(Value x, Node u);

 private:
  /// ±a·b + c, with the sign of the number, and times the magnitude of c's weight.
  Value fuse(const Real& product_sign, Node a, Node b, const Value& c);
  /// The same value with a weight of ±1.
  Value with_unit_weight(const Value& x);
  /// The same value with a weight that may be carried.
  Value with_weight_near_one(const Value& x);

  BlockBuilder& builder_;
  Shuffler& shuffler_;
  Size lanes_;
  bool fused_;
  std::set<Node> fusable_;
};

}  // namespace volute
