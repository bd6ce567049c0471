#include "rewrite/sigma/fixed_codelet.hpp"

#include "formula/error.hpp"
#include "formula/number/fixed_point.hpp"

namespace volute {
namespace {

Size exact_result(const FixedDag::Node& node, Size a, Size b, const Complex& factor, int bits) {
  using enum FixedDag::Op;
  const Size re = as_fraction(factor.real(), bits),
             im = as_fraction(node.conjugated ? -factor.imag() : factor.imag(), bits);
  switch (node.op) {
    case Input: return a;
    case Zero: break;
    case Add: return a + b;
    case Subtract: return a - b;
    case HalfAdd: return (a + b) >> 1;
    case HalfSubtract: return (a - b) >> 1;
    case TimesRe: return rounded_product(a * re, bits);
    case TimesIm: return rounded_product(a * im, bits);
    case ProductRe: return rounded_product(a * re - b * im, bits);
    case ProductIm: return rounded_product(a * im + b * re, bits);
  }
  return 0;
}

}  // namespace

std::vector<Size> evaluate(const FixedCodelet& codelet, std::span<const Size> variables,
                           const std::vector<Size>& x) {
  const FixedDag& dag = *codelet.dag;
  std::vector<Complex> factors;
  factors.reserve(codelet.factors.size());
  for (const Scale& factor : codelet.factors) factors.push_back(factor.evaluate(variables));
  std::vector<Size> y;
  for (Size copy = 0; copy * dag.inputs < count_of(x); ++copy) {
    std::vector<Size> values;
    for (const FixedDag::Node& node : dag.nodes) {
      const Size a = node.op == FixedDag::Op::Input ? x[copy * dag.inputs + node.a]
                     : node.a < 0                   ? 0
                                                    : values[node.a];
      const Size exact = exact_result(
          node, a, node.b < 0 ? 0 : values[node.b],
          node.factor < 0 ? Complex() : factors[copy * dag.factors + node.factor], dag.bits);
      values.push_back(saturated(exact, dag.bits));
      ensure(node.saturates || values.back() == exact, "fixed point does not overflow");
    }
    for (const int output : dag.outputs) y.push_back(values[output]);
  }
  return y;
}

}  // namespace volute
