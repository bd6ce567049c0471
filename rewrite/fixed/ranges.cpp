#include "rewrite/fixed/ranges.hpp"

#include <map>

#include "formula/error.hpp"
#include "formula/number/magnitudes.hpp"
#include "formula/reference/apply.hpp"

namespace volute {
namespace {

using FixedOp = FixedDag::Op;

/// That of zero, which is below every other.
constexpr int no_exponent = -(1 << 20);

RangedDag::Factor factor_with_size(const Scale& scale, const LoopNest& nest) {
  const Scale unrotated{scale.constant, {}, scale.entries};
  std::vector<Loop> loops = nest.loops;
  std::erase_if(loops, [&](const Loop& loop) { return !unrotated.depends_on(loop.variable); });
  double largest = 0, sum = 0;
  for_each_iteration(loops, nest.free_variable(), [&](std::span<const Size> values) {
    const double square = std::norm(static_cast<std::complex<double>>(unrotated.evaluate(values)));
    largest = std::max(largest, square);
    sum += square;
  });
  return {scale, std::sqrt(largest), sum / static_cast<double>(trips_of(loops))};
}

/// The algebra in which applying a body builds its DAG.
class RangeBuilder {
 public:
  /// weight · node, or zero. A weight waits until it has to be multiplied in.
  struct Part {
    int node = -1;
    Real weight = 0;
  };
  using Value = Parts<Part>;

  RangeBuilder(const LoopNest& nest, Size inputs, const Shift& shift)
      : nest_(nest), inputs_(static_cast<double>(inputs)), shift_(shift) {}

  RangedDag build(const std::vector<RangedInput>& gathered) {
    std::vector<Part> x;
    std::vector<ValueRange> ranges;
    for (const auto& [range, exponent] : gathered) {
      dag_.nodes.push_back({{FixedOp::Input, static_cast<int>(x.size())}, range.bound, exponent});
      x.push_back(range.bound > 0 ? Part{static_cast<int>(x.size()), 1} : Part{});
      ranges.push_back(range);
    }
    start_from(x, std::move(ranges));
    for (const Operation& operation : nest_.body) {
      if (const auto* codelet = std::get_if<Codelet>(&operation)) {
        x = apply_to_reals(*this, codelet->formula, codelet->domain, x);
      } else {
        scale(std::get<Scaling>(operation), x);
      }
    }
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!nest_.scatter[i]) x[i] = {};
      dag_.outputs.push_back(node_of(x[i]));
    }
    dag_.output_ranges = ranges_of(x);
    return std::move(dag_);
  }

  static bool is_zero(const Part& x) { return x.node < 0; }

  static std::optional<std::vector<Value>> whole(const Formula& /*f*/,
                                                 const std::vector<Value>& /*x*/) {
    return std::nullopt;
  }

  /// Terms of one magnitude share their product. Sums are balanced, so that few terms lose bits to
  /// the growth of the others.
  Part sum(std::span<const Weighted<Part>> terms) {
    std::vector<std::vector<Part>> groups;
    for (const auto& [weight, part] : terms) {
      const Part term = scaled(part, weight);
      if (is_zero(term)) continue;
      const auto group = std::ranges::find_if(
          groups, [&](const auto& each) { return same_magnitude(each[0].weight, term.weight); });
      (group != groups.end() ? *group : groups.emplace_back()).push_back(term);
    }
    std::vector<Part> totals;
    totals.reserve(groups.size());
    for (const std::vector<Part>& group : groups) totals.push_back(total_of(group));
    return total_of(totals);
  }

  /// x times a constant that is neither real nor imaginary. Few constants differ by more than a
  /// power of i, which costs nothing.
  Value product(Complex c, Value x) {
    if (is_zero(x.re) || is_zero(x.im))
      return {add(scaled(x.re, c.real()), scaled(x.im, -c.imag())),
              add(scaled(x.re, c.imag()), scaled(x.im, c.real()))};
    int turns = 0;
    for (; c.real() < 0 || c.imag() > 0; ++turns) c = {-c.imag(), c.real()};
    for (x = rotated(x, Scale{c}); turns > 0; --turns) x = {x.im, scaled(x.re, -1)};
    return x;
  }

 private:
  static Part scaled(const Part& x, const Real& factor) {
    const Real weight = x.weight * factor;
    if (weight == 0) return {};
    return {x.node, same_magnitude(weight, 1) ? sign_of(weight) : weight};
  }

  Part total_of(std::span<const Part> terms) {
    if (terms.size() < 2) return terms.empty() ? Part{} : terms[0];
    const Part first = total_of(terms.first(terms.size() / 2));
    return add(first, total_of(terms.subspan(terms.size() / 2)));
  }

  Part with_unit_weight(const Part& x) {
    if (abs(x.weight) == 1) return x;
    return {make({FixedOp::TimesRe, x.node, -1, number_of({abs(x.weight)})}), sign_of(x.weight)};
  }

  Part add(Part a, Part b) {
    if (is_zero(a) || is_zero(b)) return is_zero(a) ? b : a;
    if (a.node == b.node)
      return same_magnitude(a.weight, b.weight) && sign_of(a.weight) != sign_of(b.weight)
                 ? Part{}
                 : scaled({a.node, 1}, a.weight + b.weight);
    if (!same_magnitude(a.weight, b.weight)) {
      a = with_unit_weight(a);
      b = with_unit_weight(b);
    }
    const FixedOp op = sign_of(a.weight) == sign_of(b.weight) ? FixedOp::Add : FixedOp::Subtract;
    if (op == FixedOp::Subtract && a.weight < 0) std::swap(a, b);
    if (numbers_.contains({op, b.node, a.node})) std::swap(a, b);
    return {make({op, a.node, b.node}), a.weight};
  }

  /// With parts of unlike signs, x is the conjugate of its nodes, and so is the product.
  Value rotated(Value x, Scale factor) {
    if (!same_magnitude(x.re.weight, x.im.weight)) {
      x.re = with_unit_weight(x.re);
      x.im = with_unit_weight(x.im);
    }
    factor.constant *= x.re.weight;
    const bool conjugated = sign_of(x.re.weight) != sign_of(x.im.weight);
    const int number = number_of(factor);
    const int re = make({FixedOp::ProductRe, x.re.node, x.im.node, number, conjugated});
    return {{re, 1},
            {make({FixedOp::ProductIm, x.re.node, x.im.node, number, conjugated}),
             conjugated ? -1 : 1}};
  }

  /// x times one part of a factor.
  Part times(const Part& x, Scale factor, FixedOp part = FixedOp::TimesRe) {
    if (is_zero(x)) return x;
    if (factor.is_constant())
      return scaled(x, part == FixedOp::TimesRe ? factor.constant.real() : factor.constant.imag());
    factor.constant *= x.weight;
    return {make({part, x.node, -1, number_of(factor)}), 1};
  }

  Value times(const Value& x, const Scale& factor) {
    const Complex& c = factor.constant;
    if (factor.is_constant() && c.real() != 0 && c.imag() != 0) return product(c, x);
    if (factor.is_real()) return {times(x.re, factor), times(x.im, factor)};
    if (!factor.is_constant() && !is_zero(x.re) && !is_zero(x.im)) return rotated(x, factor);
    return {add(times(x.re, factor), scaled(times(x.im, factor, FixedOp::TimesIm), -1)),
            add(times(x.re, factor, FixedOp::TimesIm), times(x.im, factor))};
  }

  /// A factor that varies is known by its modulus alone, so the forms start anew after it.
  void scale(const Scaling& scaling, std::vector<Part>& x) {
    const bool any_varies = !std::ranges::all_of(scaling.factors, &Scale::is_constant);
    std::vector<ValueRange> ranges = any_varies ? ranges_of(x) : std::vector<ValueRange>();
    for (std::size_t i = 0; i < scaling.factors.size(); ++i) {
      if (scaling.domain == Domain::Real) {
        x[i] = times(x[i], scaling.factors[i]);
        continue;
      }
      const Value y = times(Value{x[2 * i], x[2 * i + 1]}, scaling.factors[i]);
      x[2 * i] = y.re;
      x[2 * i + 1] = y.im;
    }
    if (!any_varies) return;
    const std::vector<ValueRange> before = ranges;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const auto& [factor, largest, mean_square] =
          dag_.factors[number_of(scaling.factors[i / parts_of(scaling.domain)])];
      ValueRange& range = ranges[i];
      if (!factor.is_real()) {
        const ValueRange& other = before[i ^ 1U];
        range = {range.modulus, range.modulus, std::max(range.energy, other.energy),
                 (range.power + other.power) / 2};
      }
      range = {range.bound * largest, range.modulus * largest, range.energy * largest * largest,
               range.power * mean_square};
    }
    start_from(x, std::move(ranges));
  }

  /// Makes these parts the values of which all further nodes are forms.
  void start_from(const std::vector<Part>& x, std::vector<ValueRange> ranges) {
    forms_.assign(dag_.nodes.size(), {});
    bounds_.emplace(ranges, inputs_);
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (is_zero(x[i])) continue;
      const auto weight = static_cast<double>(x[i].weight);
      forms_[x[i].node] = bounds_->form_of(i, 1 / weight);
      if (dag_.nodes[x[i].node].exponent == no_exponent && varies(dag_.nodes[x[i].node]))
        set_bound(dag_.nodes[x[i].node], ranges[i].bound / std::abs(weight));
    }
  }

  [[nodiscard]] std::vector<ValueRange> ranges_of(const std::vector<Part>& x) const {
    std::vector<LinearForm> forms;
    forms.reserve(x.size());
    for (const Part& each : x) forms.push_back(form_of(each.node, each.weight, -1, 0));
    return bounds_.value().ranges_of(forms);
  }

  [[nodiscard]] LinearForm form_of(int a, const Real& times_a, int b, const Real& times_b) const {
    LinearForm form;
    for (const auto& [node, factor] :
         {std::pair(a, static_cast<double>(times_a)), std::pair(b, static_cast<double>(times_b))}) {
      if (node < 0) continue;
      form.resize(std::max(form.size(), forms_[node].size()));
      for (std::size_t i = 0; i < forms_[node].size(); ++i) form[i] += factor * forms_[node][i];
    }
    return form;
  }

  /// A node with the part's weight multiplied in.
  int node_of(const Part& x) {
    if (is_zero(x)) return make({FixedOp::Zero});
    if (x.weight == 1) return x.node;
    if (x.weight != -1) return make({FixedOp::TimesRe, x.node, -1, number_of({x.weight})});
    const RangedDag::Node own = dag_.nodes[x.node];
    const bool reverses =
        own.op == FixedOp::Subtract && !forms_[own.a].empty() && !forms_[own.b].empty();
    return reverses ? make({own.op, own.b, own.a})
                    : make({FixedOp::Subtract, make({FixedOp::Zero}), x.node});
  }

  int number_of(const Scale& factor) {
    const auto number =
        std::ranges::find(dag_.factors, factor, &RangedDag::Factor::scale) - dag_.factors.begin();
    if (number == count_of(dag_.factors)) dag_.factors.push_back(factor_with_size(factor, nest_));
    return static_cast<int>(number);
  }

  [[nodiscard]] bool varies(const FixedDag::Node& node) const {
    return node.factor >= 0 && !dag_.factors[node.factor].scale.is_constant();
  }

  int make(const FixedDag::Node& node) {
    const auto [known, is_new] = numbers_.try_emplace(node, static_cast<int>(dag_.nodes.size()));
    if (is_new) dag_.nodes.push_back({node, 0, no_exponent});
    forms_.resize(dag_.nodes.size());
    if (varies(node) || node.op == FixedOp::Zero) return known->second;
    Complex c = node.factor < 0 ? Complex(1, node.subtracts() ? 1 : -1)
                                : dag_.factors[node.factor].scale.constant;
    if (node.conjugated) c = conj(c);
    const LinearForm& form = forms_[known->second] =
        node.op == FixedOp::ProductIm ? form_of(node.a, c.imag(), node.b, c.real())
                                      : form_of(node.a, c.real(), node.b, -c.imag());
    if (is_new) set_bound(dag_.nodes.back(), bounds_.value().bound_of(form));
    return known->second;
  }

  /// Nothing is gained by an exponent below those of the operands, and a factor is at most 1.
  void set_bound(RangedDag::Node& node, double bound) {
    const auto covering = [](double x) { return x > 0 ? covering_exponent(x) : no_exponent; };
    const int safe = covering(bound),
              wanted = safe - std::clamp(safe - shift_.bits, 0, shift_.missing_bits()),
              highest = dag_.highest_operand(node);
    node.bound = bound;
    node.exponent = node.adds() ? std::clamp(wanted, highest, highest + 1)
                    : dag_.shift_of(node)
                        ? highest + dag_.shift_of(node).value_or(0)
                        : std::max(wanted, highest + covering(dag_.factors[node.factor].largest));
  }

  const LoopNest& nest_;
  double inputs_;
  Shift shift_;
  RangedDag dag_;
  std::map<FixedDag::Node, int> numbers_;
  std::optional<FormBounds> bounds_;
  /// For each node that depends on nothing before the values of bounds_.
  std::vector<LinearForm> forms_;
};

}  // namespace

std::optional<int> RangedDag::shift_of(const Node& node) const {
  if (node.op != FixedOp::TimesRe || !factors[node.factor].scale.is_constant()) return std::nullopt;
  const Real& factor = factors[node.factor].scale.constant.real();
  const int k = covering_exponent(factors[node.factor].largest);
  return factor > 0 && same_magnitude(ldexp(factor, -k), 1) ? std::optional(k) : std::nullopt;
}

int RangedDag::highest_operand(const Node& node) const {
  return std::max(nodes[node.a].exponent, nodes[node.b < 0 ? node.a : node.b].exponent);
}

RangedDag ranged_dag_of(const LoopNest& nest, const std::vector<RangedInput>& gathered, Size inputs,
                        const Shift& shift) {
  return RangeBuilder(nest, inputs, shift).build(gathered);
}

}  // namespace volute
