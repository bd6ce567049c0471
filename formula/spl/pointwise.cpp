#include "formula/spl/pointwise.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>

#include "formula/error.hpp"
#include "formula/number/elementary.hpp"

namespace volute {
namespace {

using PointwiseKind = Pointwise::Kind;

std::string_view function_name(PointwiseKind kind) {
  return pointwise_functions()[static_cast<int>(kind) - static_cast<int>(PointwiseKind::Abs)].name;
}

/// How tightly the operator at the root binds. A constant counts as the loosest that its text has.
int precedence_of(const Pointwise& e) {
  switch (e.kind) {
    case PointwiseKind::Constant: return e.constant.value().is_atom() ? 4 : 0;
    case PointwiseKind::Add:
    case PointwiseKind::Subtract: return 0;
    case PointwiseKind::Multiply:
    case PointwiseKind::Divide: return 1;
    case PointwiseKind::Negate: return 2;
    case PointwiseKind::Power: return 3;
    default: return 4;
  }
}

/// As C's fmin and fmax, which pass over a NaN.
Real extreme(PointwiseKind kind, const Real& a, const Real& b) {
  return is_nan(a) || (kind == PointwiseKind::Min ? b < a : b > a) ? b : a;
}

Complex exact_value(const Pointwise& e, std::span<const Complex> x) {
  switch (e.kind) {
    case PointwiseKind::Negate: return -x[0];
    case PointwiseKind::Add: return x[0] + x[1];
    case PointwiseKind::Subtract: return x[0] - x[1];
    case PointwiseKind::Multiply:
      return e.domain == Domain::Real ? x[0].real() * x[1].real() : x[0] * x[1];
    case PointwiseKind::Divide:
      return e.domain == Domain::Real ? x[0].real() / x[1].real() : x[0] / x[1];
    case PointwiseKind::Power:
      if (const std::optional<Size> n = e.whole_exponent())
        return raised(*n < 0 ? 1 / x[0] : x[0], std::abs(*n));
      return pow(x[0], x[1]);
    case PointwiseKind::Min:
    case PointwiseKind::Max: return extreme(e.kind, x[0].real(), x[1].real());
    default: return elementary_function(function_name(e.kind), x[0]).value();
  }
}

bool lacks_real_value(const Pointwise& e, std::span<const Complex> x) {
  using enum Pointwise::Kind;
  const bool has_cut = e.kind == Sqrt || e.kind == Log || e.kind == Log2 || e.kind == Log10 ||
                       (e.kind == Power && x[1].real() != round(x[1].real()));
  return has_cut && x[0].real() < 0;
}

}  // namespace

Size Pointwise::size() const {
  Size nodes = 1;
  for (const Pointwise& operand : operands) nodes += operand.size();
  return nodes;
}

std::optional<Size> Pointwise::whole_exponent() const {
  const std::optional<Scalar>& exponent = operands.at(1).constant;
  return exponent ? exponent->as_integer() : std::nullopt;
}

std::span<const PointwiseFunction> pointwise_functions() {
  using enum Pointwise::Kind;
  static constexpr auto table = std::to_array<PointwiseFunction>({{Abs, "abs"},
                                                                  {Abs2, "abs2"},
                                                                  {Arg, "arg"},
                                                                  {Conj, "conj"},
                                                                  {Re, "re"},
                                                                  {Im, "im"},
                                                                  {Sqrt, "sqrt"},
                                                                  {Exp, "exp"},
                                                                  {Log, "log"},
                                                                  {Log2, "log2"},
                                                                  {Log10, "log10"},
                                                                  {Cos, "cos"},
                                                                  {Sin, "sin"},
                                                                  {Min, "min", 2},
                                                                  {Max, "max", 2}});
  return table;
}

Pointwise pointwise_constant(const Scalar& value) {
  return {PointwiseKind::Constant, value.is_complex() ? Domain::Complex : Domain::Real, {}, value};
}

Pointwise pointwise_argument(Size number, Domain domain) {
  return {.kind = PointwiseKind::Argument, .domain = domain, .argument = number};
}

Pointwise pointwise_operation(Pointwise::Kind kind, std::vector<Pointwise> operands) {
  using enum Pointwise::Kind;
  const bool complex = std::ranges::any_of(
      operands, [](const Pointwise& each) { return each.domain == Domain::Complex; });
  if (complex && (kind == Min || kind == Max || kind == Cos || kind == Sin)) {
    throw BadInput(fmt::format("{} takes real values, but gets complex ones", function_name(kind)),
                   "make them real first, with abs, abs2, re or im");
  }
  const bool gives_real = kind == Abs || kind == Abs2 || kind == Arg || kind == Re || kind == Im;
  Pointwise e{kind, complex && !gives_real ? Domain::Complex : Domain::Real, std::move(operands)};
  if (e.size() > max_pointwise_size) {
    throw BadInput(fmt::format("the expression has more than {} parts", max_pointwise_size),
                   "divide it among several Maps");
  }
  return e;
}

std::string to_string(const Pointwise& expression, std::span<const std::string> names) {
  const int own = precedence_of(expression);
  const auto operand = [&](std::size_t i, int least) {
    const Pointwise& each = expression.operands[i];
    const std::string text = to_string(each, names);
    return precedence_of(each) >= least ? text : '(' + text + ')';
  };
  const auto infix = [&](std::string_view sign) {
    return fmt::format("{} {} {}", operand(0, own), sign, operand(1, own + 1));
  };
  switch (expression.kind) {
    case PointwiseKind::Constant: return expression.constant.value().text();
    case PointwiseKind::Argument: return names[expression.argument];
    case PointwiseKind::Negate: return '-' + operand(0, own + 1);
    case PointwiseKind::Add: return infix("+");
    case PointwiseKind::Subtract: return infix("-");
    case PointwiseKind::Multiply: return infix("*");
    case PointwiseKind::Divide: return infix("/");
    case PointwiseKind::Power: return operand(0, own + 1) + '^' + operand(1, own + 1);
    default:
      return fmt::format("{}({}{})", function_name(expression.kind), operand(0, 0),
                         expression.operands.size() > 1 ? ", " + operand(1, 0) : "");
  }
}

Complex evaluate(const Pointwise& expression, std::span<const Complex> arguments,
                 const PointwiseRounding& rounding) {
  if (expression.kind == PointwiseKind::Argument) return arguments[expression.argument];
  std::array<Complex, 2> x;
  for (std::size_t i = 0; i < expression.operands.size(); ++i)
    x.at(i) = evaluate(expression.operands[i], arguments, rounding);
  Complex value = expression.constant ? expression.constant->value() : exact_value(expression, x);
  if (expression.domain == Domain::Real)
    value = lacks_real_value(expression, x) ? Real(std::numeric_limits<double>::quiet_NaN())
                                            : value.real();
  return rounding ? rounding(expression, x, value) : value;
}

}  // namespace volute
