#include "codegen/simd/nonlinear/pointwise.hpp"

#include <cmath>
#include <stdexcept>

#include "codegen/simd/nonlinear/elementary.hpp"
#include "formula/number/elementary.hpp"

namespace volute {
namespace {

class PointwiseBuilder {
 public:
  using Value = Arithmetic::Value;
  using Kind = Pointwise::Kind;
  /// A part that is known to be zero, as the second of a real is, costs nothing.
  struct Number {
    Value re;
    Value im{};
  };

  PointwiseBuilder(Domain domain, std::span<const Value> arguments, Arithmetic& arithmetic)
      : domain_(domain), arguments_(arguments), arithmetic_(arithmetic) {}

  Number build(const Pointwise& e) {
    if (e.constant) return constant(e.constant->value());
    if (e.kind == Kind::Argument)
      return domain_ == Domain::Real
                 ? Number{arguments_[e.argument]}
                 : Number{arguments_[2 * e.argument], arguments_[2 * e.argument + 1]};
    const Number a = build(e.operands[0]);
    return e.operands.size() == 1 ? unary(e, a) : binary(e, a, build(e.operands[1]));
  }

 private:
  Number binary(const Pointwise& e, const Number& a, const Number& b) {
    const std::optional<Scalar>&first = e.operands[0].constant, &second = e.operands[1].constant;
    switch (e.kind) {
      case Kind::Add: return sum(a, b);
      case Kind::Subtract: return sum(a, times(b, -1));
      case Kind::Multiply:
        return first    ? times(b, first->value())
               : second ? times(a, second->value())
                        : product(a, b);
      case Kind::Divide:
        return second && second->value() != 0 ? times(a, 1 / second->value())
                                              : quotient(a, b, e.operands[1].domain);
      case Kind::Power: return power(e, a, b);
      default: break;
    }
    // As C's fmin and fmax, which pass over a NaN.
    const Lanes x = lanes(first ? b.re : a.re), bound = lanes(first ? a.re : b.re);
    const Lanes bounded = e.kind == Kind::Min ? at_most(x, bound) : at_least(x, bound);
    return number(first || second ? bounded : select(is_number(bound), bounded, x));
  }

  Number unary(const Pointwise& e, const Number& a) {
    const bool real = e.operands[0].domain == Domain::Real;
    switch (e.kind) {
      case Kind::Negate: return times(a, -1);
      case Kind::Conj: return {a.re, arithmetic_.scaled(a.im, -1)};
      case Kind::Re: return {a.re};
      case Kind::Im: return {a.im};
      case Kind::Abs2: return {sum_of_products(a.re, a.re, a.im, a.im)};
      case Kind::Abs: return number(real ? magnitude(lanes(a.re)) : elementary::abs(lanes(a)));
      case Kind::Arg: return number(elementary::arg(lanes(a)));
      case Kind::Sqrt:
        return real ? number(square_root(lanes(a.re))) : number(elementary::sqrt(lanes(a)));
      case Kind::Exp: return exponential(a, e.domain);
      case Kind::Log: return logarithm(e.operands[0], a, e.domain, 1);
      case Kind::Log2: return logarithm(e.operands[0], a, e.domain, 1 / log(2).real());
      case Kind::Log10: return logarithm(e.operands[0], a, e.domain, 1 / log(10).real());
      case Kind::Cos: return number(elementary::turned(lanes(a.re)).re);
      case Kind::Sin: return number(elementary::turned(lanes(a.re)).im);
      default: throw std::logic_error("an operation has one operand or two");
    }
  }

  Number exponential(const Number& a, Domain domain) {
    if (domain == Domain::Real) return number(elementary::exp(lanes(a.re)));
    return number(a.re.node == no_node ? elementary::turned(lanes(a.im))
                                       : elementary::exp(lanes(a)));
  }

  Number logarithm(const Pointwise& operand, const Number& a, Domain domain, const Real& unit) {
    if (domain == Domain::Complex) return number(elementary::log(lanes(a), unit));
    // The usual floor under a logarithm leaves it no zeros and no subnormal numbers to care for.
    const auto is_floor = [](const Pointwise& each) {
      return each.constant &&
             each.constant->value().real() >= 2 * std::numeric_limits<float>::min();
    };
    return number(elementary::log(
        lanes(a.re), unit,
        operand.kind == Kind::Max && std::ranges::any_of(operand.operands, is_floor)));
  }

  Number power(const Pointwise& e, const Number& base, const Number& exponent) {
    if (const std::optional<Size> n = e.whole_exponent()) {
      const Number whole = raised_to(base, std::abs(*n));
      return *n < 0 ? quotient(constant(1), whole, e.domain) : whole;
    }
    const std::optional<Scalar>& known = e.operands[0].constant;
    const bool is_known = known && known->value().real() > 0;
    if (is_known) return exponential(times(exponent, log(known->value())), e.domain);
    if (e.domain == Domain::Real && !e.operands[1].constant)
      return number(elementary::power(lanes(base.re), lanes(exponent.re)));
    return exponential(product(logarithm(e.operands[0], base, e.domain, 1), exponent), e.domain);
  }

  Number raised_to(const Number& base, Size n) {
    if (n <= 1) return n == 0 ? constant(1) : base;
    const Number half = raised_to(base, n / 2), even = product(half, half);
    return n % 2 == 0 ? even : product(even, base);
  }

  Number quotient(const Number& a, const Number& b, Domain of_divisor) {
    if (of_divisor == Domain::Complex) return number(elementary::quotient(lanes(a), lanes(b)));
    const Lanes divisor = lanes(b.re);
    return {number(lanes(a.re) / divisor).re,
            a.im.node == no_node ? Value{} : number(lanes(a.im) / divisor).re};
  }

  Number sum(const Number& a, const Number& b) {
    return {arithmetic_.add(a.re, b.re), arithmetic_.add(a.im, b.im)};
  }

  Number times(const Number& a, const Complex& c) {
    return {arithmetic_.weighted_sum(a.re, c.real(), a.im, -c.imag()),
            arithmetic_.weighted_sum(a.im, c.real(), a.re, c.imag())};
  }

  Number product(const Number& a, const Number& b) {
    return {sum_of_products(a.re, b.re, arithmetic_.scaled(a.im, -1), b.im),
            sum_of_products(a.re, b.im, a.im, b.re)};
  }

  Value sum_of_products(const Value& a, const Value& b, const Value& c, const Value& d) {
    const Value first = arithmetic_.product(a, b);
    return arithmetic_.add(first, arithmetic_.product(c, d));
  }

  Number constant(const Complex& c) {
    return {arithmetic_.constant(c.real()), arithmetic_.constant(c.imag())};
  }

  Lanes lanes(const Value& x) { return arithmetic_.as_lanes(x); }
  elementary::ComplexLanes lanes(const Number& z) { return {lanes(z.re), lanes(z.im)}; }
  static Number number(const Lanes& x) { return {Arithmetic::of(x.node())}; }
  static Number number(const elementary::ComplexLanes& z) {
    return {number(z.re).re, number(z.im).re};
  }

  Domain domain_;
  std::span<const Value> arguments_;
  Arithmetic& arithmetic_;
};

}  // namespace

std::vector<Arithmetic::Value> build_pointwise(const Pointwise& expression, Domain domain,
                                               std::span<const Arithmetic::Value> arguments,
                                               Arithmetic& arithmetic) {
  const auto [re, im] = PointwiseBuilder(domain, arguments, arithmetic).build(expression);
  return expression.domain == Domain::Real ? std::vector{re} : std::vector{re, im};
}

}  // namespace volute
