#include "codegen/ir/lane_values.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "formula/number/half.hpp"

namespace volute::ir {
namespace {

template <class Number, class Bits>
double on_bits(const Instruction& instruction, double first, double second) {
  const auto a = std::bit_cast<Bits>(static_cast<Number>(first)),
             b = std::bit_cast<Bits>(static_cast<Number>(second));
  switch (instruction.op) {
    case Op::And: return std::bit_cast<Number>(a & b);
    case Op::AndNot: return std::bit_cast<Number>(~a & b);
    case Op::Or: return std::bit_cast<Number>(a | b);
    case Op::Xor: return std::bit_cast<Number>(a ^ b);
    case Op::ShiftLeft: return std::bit_cast<Number>(a << instruction.immediate);
    default: return std::bit_cast<Number>(a >> instruction.immediate);
  }
}

double nonlinear_result(const Instruction& instruction, Precision precision,
                        const std::array<double, 3>& operands) {
  const auto [a, b, c] = operands;
  switch (instruction.op) {
    case Op::Divide: return a / b;
    case Op::SquareRoot: return std::sqrt(a);
    case Op::Minimum: return a < b ? a : b;
    case Op::Maximum: return a > b ? a : b;
    case Op::Less: return a < b ? 1 : 0;
    case Op::Equal: return a == b ? 1 : 0;
    case Op::Select: return a != 0 ? b : c;
    default:
      return precision == Precision::F32 ? on_bits<float, std::uint32_t>(instruction, a, b)
                                         : on_bits<double, std::uint64_t>(instruction, a, b);
  }
}

/// The result of an addition, before any halving.
template <class Number>
Number lane_sum(Op op, Number a, Number b, Number other_b, bool is_odd) {
  switch (op) {
    case Op::Subtract:
    case Op::HalfSubtract: return a - b;
    case Op::AddRotated:
    case Op::HalfAddRotated: return is_odd ? a + other_b : a - other_b;
    case Op::SubtractRotated:
    case Op::HalfSubtractRotated: return is_odd ? a - other_b : a + other_b;
    default: return a + b;
  }
}

template <class Number>
Number lane_product(Op op, Size lane, const LaneReader& operand) {
  const auto at = [&](int i, Size place) { return static_cast<Number>(operand(i, place)); };
  if (op != Op::MultiplyComplex) return at(0, lane) * at(1, lane);
  const Number across = at(0, lane | 1) * at(1, lane ^ 1);
  return at(0, lane / 2 * 2) * at(1, lane) + (lane % 2 == 1 ? across : -across);
}

/// What does not saturate wraps around.
Size fixed_result(const Instruction& instruction, int bits, Size lane, const LaneReader& operand) {
  const Op op = instruction.op;
  const auto a = static_cast<Size>(operand(0, lane)), b = static_cast<Size>(operand(1, lane));
  const Size half = Size{1} << bits;
  Size exact = is_product(op)  ? rounded_product(lane_product<Size>(op, lane, operand), bits)
               : op == Op::Xor ? a ^ b
               : op == Op::Average
                   ? (modulo(a, 2 * half) + modulo(b, 2 * half) + 1) / 2
                   : lane_sum(op, a, b, static_cast<Size>(operand(1, lane ^ 1)), lane % 2 == 1);
  if (op >= Op::HalfAdd && op <= Op::HalfSubtractRotated) exact >>= 1;
  return instruction.saturates ? saturated(exact, bits) : modulo(exact + half, 2 * half) - half;
}

}  // namespace

double arithmetic_result(const Instruction& instruction, Precision precision, Size lane,
                         const LaneReader& operand) {
  const Op op = instruction.op;
  if (is_fixed_point(precision))
    return static_cast<double>(
        fixed_result(instruction, fraction_bits_of(precision), lane, operand));
  const double a = operand(0, lane), b = operand(1, lane), c = operand(2, lane);
  if (is_nonlinear(op)) return nonlinear_result(instruction, precision, {a, b, c});
  const bool is_odd = lane % 2 == 1;
  switch (op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Negate: return -a;
    case Op::MultiplyAdd: return a * b + c;
    case Op::MultiplySubtract: return a * b - c;
    case Op::NegatedMultiplyAdd: return -a * b + c;
    case Op::NegatedMultiplySubtract: return -a * b - c;
    case Op::MultiplyAlternate: return a * b + (is_odd ? c : -c);
    case Op::MultiplyAddRotated: return c + (is_odd ? a : -a) * operand(1, lane ^ 1);
    default:
      return is_product(op) ? lane_product<double>(op, lane, operand)
                            : lane_sum(op, a, b, operand(1, lane ^ 1), is_odd);
  }
}

double element_for(double real, ScalarType type) {
  if (type == ScalarType::Void || type == ScalarType::F64 || is_fixed_point(type)) return real;
  if (type == ScalarType::F32) return static_cast<float>(real);
  return std::min<double>(std::nearbyint(real), INT32_MAX);
}

double widened(double element, ScalarType type) {
  if (!is_half(type)) return element;
  return from_half(static_cast<std::uint16_t>(static_cast<int>(element)),
                   info_of(type).stored_format);
}

double narrowed(double real, ScalarType type) {
  return is_half(type) ? to_half(real, info_of(type).stored_format) : element_for(real, type);
}

}  // namespace volute::ir
