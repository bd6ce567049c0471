#include "codegen/dag/linear_dag.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <span>
#include <utility>

#include "formula/reference/accuracy.hpp"
#include "formula/reference/apply.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

using Edge = LinearDag::Edge;

/// Whether the sum of the terms is zero for all inputs. The latest node is replaced by its operands
/// until nothing is left, or an input is. A weight is judged only beside the others of its own
/// node, so it does not matter how small it is beside those of other nodes.
bool is_zero_form(const LinearDag& dag, std::initializer_list<Edge> terms) {
  struct Weights {
    Real positive;
    Real negative;
  };
  std::map<int, Weights, std::greater<>> pending;
  const auto add = [&](const Edge& edge, const Real& factor) {
    if (edge.node < 0) return;
    const Real weight = factor * edge.weight;
    (weight > 0 ? pending[edge.node].positive : pending[edge.node].negative) += weight;
  };
  for (const Edge& term : terms) add(term, 1);
  while (!pending.empty()) {
    const auto [node, weights] = *pending.begin();
    pending.erase(pending.begin());
    if (same_magnitude(weights.positive, weights.negative)) continue;
    if (node < dag.inputs) return false;
    const auto& [a, b] = dag.sums[node - dag.inputs];
    add(a, weights.positive + weights.negative);
    add(b, weights.positive + weights.negative);
  }
  return true;
}

/// The algebra in which applying a formula builds its DAG.
class Builder {
 public:
  using Part = Edge;

  explicit Builder(int inputs) {
    dag_.inputs = inputs;
    for (const Real& value : random_reals(inputs, 0)) remember({static_cast<double>(value), 1});
  }

  static bool is_zero(const Edge& edge) { return edge.node < 0; }

  /// Terms of one magnitude are added first, so that they share their multiplication.
  Edge sum(std::span<const Weighted<Edge>> terms) {
    std::vector<Edge> groups;
    for (const auto& [weight, part] : terms) {
      const Edge term = scaled(part, weight);
      if (is_zero(term)) continue;
      const auto group = std::ranges::find_if(
          groups, [&](const Edge& each) { return same_magnitude(each.weight, term.weight); });
      if (group != groups.end()) {
        *group = add(*group, term);
      } else {
        groups.insert(abs(term.weight) == 1 ? groups.begin() : groups.end(), term);
      }
    }
    Edge total;
    for (const Edge& group : groups) total = add(total, group);
    return total;
  }

  static std::optional<std::vector<Parts<Edge>>> whole(const Formula& /*f*/,
                                                       const std::vector<Parts<Edge>>& /*x*/) {
    return std::nullopt;
  }

  LinearDag finish(std::vector<Edge> outputs) {
    dag_.outputs = std::move(outputs);
    return std::move(dag_);
  }

 private:
  /// It only suggests which nodes may be equal.
  struct Fingerprint {
    /// That of the node on a random input.
    double value = 0;
    /// The sum of the magnitudes of its terms, to which its rounding error is relative.
    double mass = 0;
  };

  Edge scaled(Edge edge, const Real& factor) {
    if (is_zero(edge) || factor == 0) return {};
    if (factor == 1 || factor == -1) return {edge.node, factor == 1 ? edge.weight : -edge.weight};
    if (!may_merge(edge.weight, factor)) edge = find_or_make(edge, {});
    const Real weight = edge.weight * factor;
    return {edge.node, same_magnitude(weight, 1) ? sign_of(weight) : weight};
  }

  Edge add(const Edge& a, const Edge& b) {
    if (is_zero(a) || is_zero(b)) return is_zero(a) ? b : a;
    const bool alike = same_magnitude(a.weight, b.weight);
    if (a.node == b.node) {
      const bool cancel = alike && (a.weight < 0) != (b.weight < 0);
      return cancel ? Edge{} : scaled({a.node, 1}, a.weight + b.weight);
    }
    if (!alike || !is_near_one(a.weight)) return find_or_make(a, b);
    return scaled(find_or_make({a.node, sign_of(a.weight)}, {b.node, sign_of(b.weight)}),
                  abs(a.weight));
  }

  [[nodiscard]] Fingerprint fingerprint_of(const Edge& edge) const {
    if (is_zero(edge)) return {};
    const auto weight = static_cast<double>(edge.weight);
    const auto [value, mass] = fingerprints_[edge.node];
    return {weight * value, std::abs(weight) * mass};
  }

  Edge find_or_make(const Edge& a, const Edge& b) {
    // A node in which much more has cancelled is the same form, but is less accurate.
    constexpr double heaviest = 16;
    const Fingerprint x = fingerprint_of(a), y = fingerprint_of(b);
    const Fingerprint sum{x.value + y.value, x.mass + y.mass};
    const double key = std::abs(sum.value),
                 slack = 0x1p-32 * (std::abs(x.value) + std::abs(y.value));
    if (key <= slack && is_zero_form(dag_, {a, b})) return {};
    for (auto near = by_value_.lower_bound(key - slack);
         std::isnormal(key) && near != by_value_.end() && near->first <= key + slack; ++near) {
      const auto [value, mass] = fingerprints_[near->second];
      const int sign = (value < 0) == (sum.value < 0) ? 1 : -1;
      if (mass <= heaviest * sum.mass && is_zero_form(dag_, {a, b, {near->second, -sign}}))
        return {near->second, sign};
    }
    dag_.sums.push_back({a, b});
    return {remember(sum), 1};
  }

  int remember(const Fingerprint& fingerprint) {
    const auto node = static_cast<int>(fingerprints_.size());
    fingerprints_.push_back(fingerprint);
    if (std::isnormal(fingerprint.value)) by_value_.emplace(std::abs(fingerprint.value), node);
    return node;
  }

  LinearDag dag_;
  std::vector<Fingerprint> fingerprints_;
  std::multimap<double, int> by_value_;
};

LinearDag unroll(const Formula& formula, Domain domain, const std::vector<bool>& present) {
  Builder builder(static_cast<int>(present.size()));
  std::vector<Edge> x(present.size());
  for (int i = 0; i < count_of(present); ++i) {
    if (present[i]) x[i] = {i, 1};
  }
  return builder.finish(apply_to_reals(builder, formula, domain, x));
}

/// Transposing moves weights towards the inputs, where a large one could overflow a term that was
/// about to cancel.
bool has_large_weights(const LinearDag& dag) {
  const auto is_large = [](const Edge& edge) {
    return exponent_of(edge.weight) > Magnitudes::near_exponent;
  };
  return std::ranges::any_of(
      dag.sums, [&](const LinearDag::Sum& sum) { return is_large(sum.a) || is_large(sum.b); });
}

}  // namespace

DagCost cost_of(const LinearDag& dag) {
  std::vector<bool> needed(dag.inputs + dag.sums.size());
  std::set<std::pair<int, double>> products;
  const auto need = [&](const Edge& edge) {
    if (edge.node < 0) return;
    needed[edge.node] = true;
    if (abs(edge.weight) != 1) products.emplace(edge.node, static_cast<double>(abs(edge.weight)));
  };
  std::ranges::for_each(dag.outputs, need);
  Size additions = 0;
  for (Size i = count_of(dag.sums) - 1; i >= 0; --i) {
    if (!needed[dag.inputs + i]) continue;
    additions += dag.sums[i].b.node >= 0 ? 1 : 0;
    need(dag.sums[i].a);
    need(dag.sums[i].b);
  }
  return {additions, count_of(products)};
}

LinearDag transposed(const LinearDag& dag) {
  Builder builder(static_cast<int>(dag.outputs.size()));
  std::vector<std::vector<Weighted<Edge>>> users(dag.inputs + dag.sums.size());
  const auto reverse = [&](const Edge& edge, const Edge& user) {
    if (edge.node >= 0) users[edge.node].push_back({edge.weight, user});
  };
  for (int i = 0; i < count_of(dag.outputs); ++i) reverse(dag.outputs[i], {i, 1});
  for (Size i = count_of(dag.sums) - 1; i >= 0; --i) {
    const Edge value = builder.sum(users[dag.inputs + i]);
    reverse(dag.sums[i].a, value);
    reverse(dag.sums[i].b, value);
  }
  std::vector<Edge> outputs(dag.inputs);
  for (int i = 0; i < dag.inputs; ++i) outputs[i] = builder.sum(users[i]);
  return builder.finish(std::move(outputs));
}

std::vector<Real> evaluate(const LinearDag& dag, const std::vector<Real>& x) {
  std::vector<Real> values = x;
  const auto value = [&](const Edge& edge) {
    return edge.node < 0 ? 0 : edge.weight * values[edge.node];
  };
  for (const auto& [a, b] : dag.sums) values.push_back(value(a) + value(b));
  std::vector<Real> y(dag.outputs.size());
  std::ranges::transform(dag.outputs, y.begin(), value);
  return y;
}

LinearDag dag_of(const Formula& formula, Domain domain, const std::vector<bool>& present) {
  LinearDag best = unroll(formula, domain, present);
  for (;;) {
    LinearDag next = transposed(transposed(best));
    if (cost_of(next).total() >= cost_of(best).total() || has_large_weights(next)) return best;
    best = std::move(next);
  }
}

const LinearDag& DagCache::get(const Formula& formula, Domain domain,
                               const std::vector<bool>& present) {
  std::string key = key_of(formula);
  for (const bool flag : present) key += flag ? '1' : '0';
  std::unique_lock guard(lock_);
  if (const auto found = dags_.find(key); found != dags_.end()) return found->second;
  guard.unlock();
  LinearDag dag = dag_of(formula, domain, present);
  guard.lock();
  bytes_ += static_cast<Size>(key.capacity() + dag.sums.capacity() * sizeof(LinearDag::Sum) +
                              dag.outputs.size() * sizeof(Edge));
  return dags_.try_emplace(key, std::move(dag)).first->second;
}

}  // namespace volute
