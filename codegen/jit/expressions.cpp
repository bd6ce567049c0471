#include "codegen/jit/expressions.hpp"

#include <bit>
#include <limits>

namespace volute::jit {

using ir::Operator;

Affine Evaluator::operator()(const ir::Expr& expr) {
  const auto operand = [&](std::size_t i) { return (*this)(expr->operands.at(i)); };
  const ScalarType type = expr->type.scalar;
  switch (expr->op) {
    case Operator::Literal:
      return {expr.is_integer() ? expr->integer : std::bit_cast<Size>(expr->real)};
    case Operator::Variable:
    case Operator::Call: return named_(expr);
    case Operator::Element: return load(address_of(expr), size_of(type));
    case Operator::Negate:
      if (!is_floating(type)) return operand(0) * -1;
      return binary(Opcode::Xor, operand(0), {std::numeric_limits<Size>::min()});
    case Operator::Less:
    case Operator::Equal: return choice(expr, {1}, {0});
    case Operator::Cast: return converted(expr->operands[0], type);
    case Operator::Unhoisted: {
      const Operand value = builder_.operand(operand(0));
      return value.is_value() ? Affine{value.value}
                              : Affine::of(builder_.define({Opcode::Move, {}, {value}}));
    }
    case Operator::MakeComplex:
    case Operator::Root:
    case Operator::Times: return complex_factor(expr);
    case Operator::Re: return part_of(expr->operands[0], 0);
    case Operator::Im: return part_of(expr->operands[0], 1);
    // The loader has done that.
    case Operator::PrepareTables: return {0};
    default: break;
  }
  if (expr->op == Operator::Select) {
    const Affine then = operand(1);
    return choice(expr->operands[0], then, operand(2));
  }
  const Affine a = operand(0), b = operand(1);
  switch (expr->op) {
    case Operator::Add: return a + b * (expr->type.is_pointer() ? size_of(type) : 1);
    case Operator::Subtract: return a + b * -1;
    case Operator::Multiply:
      return a.is_constant()   ? b * a.constant
             : b.is_constant() ? a * b.constant
                               : binary(Opcode::Multiply, a, b);
    case Operator::Divide: return binary(Opcode::Divide, a, b);
    case Operator::Remainder: return binary(Opcode::Remainder, a, b);
    case Operator::Align: return a + binary(Opcode::And, operand(2) + a * -1, {b.constant - 1});
    case Operator::PowerModulo: return call(Service::PowerModulo, {a, b, operand(2)});
    default: throw std::logic_error("an operator is not one of processors");
  }
}

void Evaluator::jump_unless(const ir::Expr& condition, int label) {
  if (condition->op == Operator::And) {
    for (const ir::Expr& each : condition->operands) jump_unless(each, label);
  } else if (condition->op == Operator::Less || condition->op == Operator::Equal) {
    const Affine a = (*this)(condition->operands[0]);
    builder_.jump_if(condition->op == Operator::Less ? Condition::NotLess : Condition::NotEqual, a,
                     (*this)(condition->operands[1]), label);
  } else if (!condition.is(1)) {
    builder_.jump_if(Condition::Equal, (*this)(condition), {0}, label);
  }
}

Affine Evaluator::address_of(const ir::Expr& element) {
  const Affine array = (*this)(element->operands[0]);
  return array + (*this)(element->operands[1]) * size_of(element->type.scalar);
}

// The entries of a row share one register.
Place Evaluator::place_of(const Affine& address) {
  Place place = builder_.place_of({0, address.terms});
  place.offset += address.constant;
  return place;
}

Affine Evaluator::load(const Affine& address, Size bytes) {
  return Affine::of(builder_.define(
      {.opcode = Opcode::Load, .place = place_of(address), .number = static_cast<int>(bytes)}));
}

void Evaluator::store(const Affine& address, const Affine& value, Size bytes) {
  builder_.emit({.opcode = Opcode::Store,
                 .operands = {{builder_.in_register(value)}},
                 .place = place_of(address),
                 .number = static_cast<int>(bytes)});
}

Affine Evaluator::call(Service service, const std::vector<Affine>& arguments) {
  return builder_.call(Opcode::CallService, static_cast<int>(service), arguments);
}

Affine Evaluator::binary(Opcode opcode, const Affine& a, const Affine& b) {
  return Affine::of(
      builder_.define({opcode, no_register, {{builder_.in_register(a)}, builder_.operand(b)}}));
}

Affine Evaluator::choice(const ir::Expr& condition, const Affine& then, const Affine& otherwise) {
  ensure(condition->op == Operator::Less || condition->op == Operator::Equal,
         "a choice is by a comparison");
  const std::vector<Operand> operands{{builder_.in_register((*this)(condition->operands[0]))},
                                      builder_.operand((*this)(condition->operands[1])),
                                      {builder_.in_register(then)}};
  const Register result = builder_.define({Opcode::Move, {}, {builder_.operand(otherwise)}});
  builder_.emit(
      {.opcode = Opcode::MoveIf,
       .result = result,
       .operands = operands,
       .condition = condition->op == Operator::Less ? Condition::Less : Condition::Equal});
  return Affine::of(result);
}

Affine Evaluator::complex_factor(const ir::Expr& expr) {
  const bool wide = expr->type.scalar == ScalarType::WideComplex;
  std::vector<Affine> arguments{
      Affine::of(region::locals, builder_.procedure().add_local((wide ? 4 : 2) * word_bytes))};
  for (const ir::Expr& operand : expr->operands) arguments.push_back((*this)(operand));
  call(expr->op == Operator::MakeComplex ? (wide ? Service::WideOf : Service::ComplexOf)
       : expr->op == Operator::Root      ? (wide ? Service::WideRoot : Service::ComplexRoot)
                                         : (wide ? Service::WideTimes : Service::ComplexTimes),
       arguments);
  return arguments.front();
}

Affine Evaluator::part_of(const ir::Expr& factor, Size part) {
  const Affine address = (*this)(factor);
  if (factor->type.scalar == ScalarType::Complex) return load(address + Affine{part * word_bytes});
  return call(Service::WideToDouble, {address + Affine{2 * part * word_bytes}});
}

// All integers are words, and none that is narrowed on a processor loses a bit.
Affine Evaluator::converted(const ir::Expr& value, ScalarType type) {
  Affine bits = (*this)(value);
  if (!is_floating(type)) return bits;
  if (!is_floating(value->type.scalar)) bits = call(Service::IntegerToDouble, {bits});
  return type == ScalarType::F32 ? call(Service::DoubleToFloat, {bits}) : bits;
}

}  // namespace volute::jit
