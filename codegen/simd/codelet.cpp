#include "codegen/simd/codelet.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "codegen/simd/fixed_codelet.hpp"
#include "codegen/simd/nonlinear/pointwise.hpp"

namespace volute {
namespace {

using Value = Arithmetic::Value;

class CodeletBuilder {
 public:
  CodeletBuilder(const LoopNest& nest, Schedule schedule, const CodeletContext& context)
      : nest_(nest),
        schedule_(schedule),
        context_(context),
        width_(nest.width()),
        arithmetic_(context.builder, context.shuffler, width_),
        factors_(nest, context.scales, context.builder, context.shuffler) {}

  std::vector<Node> build(const std::vector<Node>& inputs) {
    std::vector<Value> x(inputs.size());
    std::ranges::transform(inputs, x.begin(), Arithmetic::of);
    for (const Operation& operation : nest_.body) {
      std::visit([&](const auto& each) { apply(each, x); }, operation);
    }
    std::vector<Node> outputs(x.size());
    std::ranges::transform(x, outputs.begin(),
                           [&](const Value& value) { return arithmetic_.materialise(value); });
    return outputs;
  }

 private:
  /// A complex matrix A + iB has real A and B, which do not mix the parts of a value. So the
  /// codelet for whole values is the DAG for real inputs, with one multiplication by i at each
  /// output.
  void apply(const Codelet& codelet, std::vector<Value>& x) {
    std::vector<Value> reals;
    for (const Value& value : x) {
      reals.push_back(value);
      if (nest_.paired) reals.emplace_back();
    }
    std::vector<bool> present(reals.size());
    std::transform(reals.begin(), reals.end(), present.begin(),
                   [](const Value& value) { return value.node != no_node; });
    x = arithmetic_.apply(context_.dags.get(codelet.formula, codelet.domain, present), reals);
    if (!nest_.paired) return;
    for (std::size_t i = 0; 2 * i < x.size(); ++i)
      x[i] = arithmetic_.add_rotated(x[2 * i], x[2 * i + 1]);
    x.resize(x.size() / 2);
  }

  /// It is all of its body, so no value has a weight.
  void apply(const FixedCodelet& codelet, std::vector<Value>& x) {
    std::vector<Node> nodes(x.size());
    std::ranges::transform(x, nodes.begin(), &Value::node);
    x.clear();
    for (const Node node :
         build_fixed_codelet(nest_, codelet, nodes, factors_, context_.builder, context_.shuffler))
      x.push_back(Arithmetic::of(node));
  }

  void apply(const PointwiseMap& map, std::vector<Value>& x) {
    std::vector<Value> y;
    for (Size value = 0; value < count_of(map.present); ++value) {
      const std::vector<Value> parts =
          map.present[value]
              ? build_pointwise(map.expression(), map.map.shape().input,
                                std::span(x).subspan(value * map.reals_in(), map.reals_in()),
                                arithmetic_)
              : std::vector<Value>(map.reals_out());
      y.insert(y.end(), parts.begin(), parts.end());
    }
    x = std::move(y);
  }

  /// All vectors of operands are asked for at once, so that they share loads and shuffles.
  void apply(const PointwiseProduct& product, std::vector<Value>& x) {
    // Neighbouring reals may be taken as a pair, of which one may have no operand.
    const std::size_t step = nest_.paired && product.domain == Domain::Real ? 2 : 1;
    const auto for_each_factor = [&](auto visit) {
      for (std::size_t i = 0; i < product.operands.size(); i += step) {
        const std::optional<Operand>&first = product.operands[i],
              &last = product.operands[i + step - 1];
        if (first || last)
          visit(i / step, first ? *first : *last, last ? *last : *first,
                !first  ? 0
                : !last ? 1
                        : -1);
      }
    };
    std::vector<std::vector<OperandReal>> wanted;
    for_each_factor([&](std::size_t, const Operand& first, const Operand& last, int) {
      for (Size part = 0; part < parts_of(first.domain); ++part)
        wanted.push_back(reals_of(first, last, part));
    });
    const std::vector<Node> loaded = context_.load_operands(wanted);
    auto next = loaded.begin();
    for_each_factor([&](std::size_t i, const Operand& operand, const Operand&, int missing) {
      const Node w = missing < 0 ? *next++ : with_ones(*next++, missing);
      const Real sign = operand.conjugated ? -1 : 1;
      if (operand.domain == Domain::Real) {
        const std::size_t vectors = nest_.paired ? 1 : parts_of(product.domain);
        for (std::size_t j = i * vectors; j < (i + 1) * vectors; ++j)
          x[j] = arithmetic_.fusable_product(x[j], w);
      } else if (nest_.paired) {
        x[i] = arithmetic_.multiply_pairs(x[i], w, *next++, sign);
      } else {
        std::tie(x[2 * i], x[2 * i + 1]) =
            arithmetic_.multiply_parts(x[2 * i], x[2 * i + 1], w, *next++, sign);
      }
    });
  }

  /// One part of an operand in each lane, and for pairs also of a second.
  [[nodiscard]] std::vector<OperandReal> reals_of(const Operand& first, const Operand& second,
                                                  Size part) const {
    std::vector<OperandReal> reals;
    for (const Substitution& lane : factors_.lanes()) {
      for (const Operand* each : nest_.paired ? std::vector{&first, &second} : std::vector{&first})
        reals.push_back({each->buffer, each->index.substitute(lane) + part});
    }
    return reals;
  }

  /// The vector with ones in its even or its odd lanes.
  Node with_ones(Node vector, int parity) {
    std::vector<Element> elements(width_);
    for (int lane = 0; lane < width_; ++lane)
      elements[lane] = {lane % 2 == parity ? context_.builder.constant(width_, {1}) : vector, lane};
    return context_.shuffler.assemble(elements);
  }

  void apply(const Scaling& scaling, std::vector<Value>& x) {
    table_ = scaling.table;
    if (nest_.paired && scaling.domain == Domain::Real) {
      for (std::size_t i = 0; i < x.size(); ++i)
        x[i] = scale_pairs(x[i], scaling.factors[2 * i], scaling.factors[2 * i + 1]);
      return;
    }
    for (std::size_t i = 0; i < scaling.factors.size(); ++i) {
      const Scale& factor = scaling.factors[i];
      if (factor.is_one()) continue;
      if (nest_.paired || scaling.domain == Domain::Real) {
        x[i] = scale_vector(x[i], factor);
      } else {
        std::tie(x[2 * i], x[2 * i + 1]) = scale_parts(x[2 * i], x[2 * i + 1], factor);
      }
    }
  }

  /// For reals, or for whole complex values.
  Value scale_vector(const Value& x, const Scale& factor) {
    using enum Table::Cell::Part;
    const Isa& isa = *context_.builder.target().isa;
    const LaneFactors factors = factors_.in_lanes({factor});
    if (is_one_constant(factors)) {
      const Complex c = factors.all[0].constant;
      const Value along = arithmetic_.scaled(x, c.real());
      return arithmetic_.add_rotated(along, arithmetic_.scaled(x, c.imag()));
    }
    if (factors.are_real()) return arithmetic_.fusable_product(x, fetch(factors, {in_all(Re)})[0]);
    if (isa.complex_arithmetic)
      return arithmetic_.multiply_complex(x, fetch(factors, {{{Re}, {Im}}})[0]);
    const bool compact = schedule_.has(Parameter::Compact) && isa.duplicating_loads &&
                         !factors.are_constant() && !factors.are_uniform();
    if (is_shared(factors) || (isa.negated_addends && (factors.are_uniform() || compact))) {
      const auto [re, im, sign] = compact && !is_shared(factors)
                                      ? factors_.fetch_duplicated(factors, table_)
                                      : fetch_parts(factor, factors);
      return arithmetic_.multiply_pairs(x, re, im, sign);
    }
    const std::vector<Node> w = fetch(factors, {in_all(Re), {{MinusIm}, {Im}}});
    return arithmetic_.dot(x, w[0], arithmetic_.swapped(x), w[1]);
  }

  /// For whole values whose parts have a real factor each.
  Value scale_pairs(const Value& x, const Scale& re, const Scale& im) {
    using enum Table::Cell::Part;
    if (re == im) return scale_vector(x, re);
    return arithmetic_.multiply(x, fetch(factors_.in_lanes({re, im}), {{{Re, 0}, {Re, 1}}})[0]);
  }

  std::pair<Value, Value> scale_parts(const Value& re, const Value& im, const Scale& factor) {
    const LaneFactors factors = factors_.in_lanes({factor});
    if (is_one_constant(factors)) {
      const Real a = factors.all[0].constant.real(), b = factors.all[0].constant.imag();
      return {arithmetic_.weighted_sum(re, a, im, -b), arithmetic_.weighted_sum(im, a, re, b)};
    }
    if (factors.are_real()) {
      const Node a = fetch(factors, {in_all(Table::Cell::Part::Re)})[0];
      return {arithmetic_.fusable_product(re, a), arithmetic_.fusable_product(im, a)};
    }
    const FactorLoader::ComplexFactor w = fetch_parts(factor, factors);
    return arithmetic_.multiply_parts(re, im, w.re, w.im, w.sign);
  }

  FactorLoader::ComplexFactor fetch_parts(const Scale& factor, const LaneFactors& factors) {
    using enum Table::Cell::Part;
    if (is_shared(factors)) return factors_.fetch_shared(factor);
    const std::vector<Node> w = fetch(factors, {in_all(Re), in_all(Im)});
    return {w[0], w[1]};
  }

  std::vector<Node> fetch(const LaneFactors& factors, const std::vector<Pattern>& patterns) {
    return factors_.fetch(factors, patterns, table_);
  }

  /// One part of a factor in each place that a lane of the loop nest has.
  [[nodiscard]] Pattern in_all(Table::Cell::Part part) const {
    return Pattern(nest_.paired ? 2 : 1, {part});
  }

  [[nodiscard]] bool is_shared(const LaneFactors& factors) const {
    return schedule_.has(Parameter::Shared) && !factors.are_constant() &&
           !context_.builder.target().is_gpu();
  }

  static bool is_one_constant(const LaneFactors& factors) {
    return factors.are_uniform() && factors.are_constant();
  }

  const LoopNest& nest_;
  Schedule schedule_;
  const CodeletContext& context_;
  Size width_;
  Arithmetic arithmetic_;
  FactorLoader factors_;
  /// That of the scaling in hand.
  int table_ = 0;
};

}  // namespace

std::vector<Node> build_codelet(const LoopNest& nest, Schedule schedule,
                                const std::vector<Node>& inputs, const CodeletContext& context) {
  return CodeletBuilder(nest, schedule, context).build(inputs);
}

}  // namespace volute
