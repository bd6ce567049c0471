#include "codegen/network.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "formula/accuracy.hpp"
#include "formula/apply.hpp"
#include "formula/error.hpp"
#include "formula/print.hpp"

namespace volute {
namespace {

using Edge = Network::Edge;

/// Far above the noise of long double, and far below the rounding of the generated code.
constexpr Real tolerance = 0x1p-57L;

/// The algebra in which applying a formula builds its network.
class Builder {
 public:
  using Part = Edge;

  explicit Builder(int inputs) {
    network_.inputs = inputs;
    const std::vector<Real> random = random_reals(Size{2} * inputs, 0);
    for (std::size_t i = 0; i < random.size(); i += 2) remember({random[i], random[i + 1]});
  }

  static bool is_zero(const Edge& edge) { return edge.node < 0; }

  /// Terms of one magnitude are added first, so that they share their multiplication.
  Edge sum(std::span<const Weighted<Edge>> terms) {
    std::vector<Edge> groups;
    for (const auto& [weight, part] : terms) {
      const Edge term = scaled(part, weight);
      if (is_zero(term)) continue;
      const auto group = std::find_if(groups.begin(), groups.end(), [&](const Edge& each) {
        return same_magnitude(each.weight, term.weight);
      });
      if (group != groups.end()) {
        *group = add(*group, term);
      } else {
        groups.insert(std::abs(term.weight) == 1 ? groups.begin() : groups.end(), term);
      }
    }
    Edge total;
    for (const Edge& group : groups) total = add(total, group);
    return total;
  }

  [[noreturn]] static std::vector<Parts<Edge>> transform(const Formula& f,
                                                         const std::vector<Parts<Edge>>& /*x*/) {
    throw std::logic_error("a kernel holds the unexpanded transform " + brief(f));
  }

  Network finish(std::vector<Edge> outputs) {
    network_.outputs = std::move(outputs);
    return std::move(network_);
  }

 private:
  /// The values of a node on two random inputs.
  using Fingerprint = std::array<Real, 2>;

  static Edge scaled(const Edge& edge, Real factor) {
    const Real weight = edge.weight * factor;
    if (weight == 0) return {};
    return {edge.node, same_magnitude(weight, 1) ? std::copysign(Real{1}, weight) : weight};
  }

  Edge add(const Edge& a, const Edge& b) {
    if (is_zero(a) || is_zero(b)) return is_zero(a) ? b : a;
    if (a.node == b.node) {
      const bool cancel = same_magnitude(a.weight, b.weight) && (a.weight < 0) != (b.weight < 0);
      return cancel ? Edge{} : scaled({a.node, 1}, a.weight + b.weight);
    }
    if (!same_magnitude(a.weight, b.weight)) return find_or_make(a, b);
    const auto sign = [](const Edge& edge) {
      return Edge{edge.node, std::copysign(Real{1}, edge.weight)};
    };
    return scaled(find_or_make(sign(a), sign(b)), std::abs(a.weight));
  }

  Edge find_or_make(const Edge& a, const Edge& b) {
    Fingerprint value{};
    Real slack = 0;
    for (std::size_t i = 0; i < value.size(); ++i) {
      const Real x = a.weight * values_[a.node][i], y = b.weight * values_[b.node][i];
      value[i] = x + y;
      slack += tolerance * (std::abs(x) + std::abs(y));
    }
    const auto matches = [&](const Fingerprint& other, Real sign) {
      return std::abs(value[0] - sign * other[0]) + std::abs(value[1] - sign * other[1]) <= slack;
    };
    if (!std::isfinite(slack)) {
      throw BadInput("the constants of the formula are too large", "scale them down");
    }
    if (matches({}, 1)) return {};
    const Real key = std::abs(value[0]);
    for (auto near = by_value_.lower_bound(key - slack);
         near != by_value_.end() && near->first <= key + slack; ++near) {
      for (const Real sign : {1, -1}) {
        if (matches(values_[near->second], sign)) return {near->second, sign};
      }
    }
    network_.sums.push_back({a, b});
    return {remember(value), 1};
  }

  int remember(const Fingerprint& value) {
    const auto node = static_cast<int>(values_.size());
    values_.push_back(value);
    by_value_.emplace(std::abs(value[0]), node);
    return node;
  }

  Network network_;
  std::vector<Fingerprint> values_;
  std::multimap<Real, int> by_value_;
};

Network unroll(const Formula& formula, Domain domain, const std::vector<bool>& present) {
  Builder builder(static_cast<int>(present.size()));
  const auto input = [&](Size i) { return present[i] ? Edge{static_cast<int>(i), 1} : Edge{}; };
  std::vector<Parts<Edge>> x;
  for (Size i = 0; i < count_of(present); i += parts_of(domain)) {
    x.push_back({input(i), domain == Domain::Complex ? input(i + 1) : Edge{}});
  }
  std::vector<Edge> outputs;
  for (const auto& [re, im] : Application(builder)(formula, std::move(x))) {
    outputs.push_back(re);
    if (formula.output_for(domain) == Domain::Complex) outputs.push_back(im);
  }
  return builder.finish(std::move(outputs));
}

}  // namespace

bool same_magnitude(Real a, Real b) {
  return std::abs(std::abs(a) - std::abs(b)) <= tolerance * std::abs(a);
}

NetworkCost cost_of(const Network& network) {
  std::vector<bool> needed(network.inputs + network.sums.size());
  std::set<std::pair<int, double>> products;
  const auto need = [&](const Edge& edge) {
    if (edge.node < 0) return;
    needed[edge.node] = true;
    if (std::abs(edge.weight) != 1)
      products.emplace(edge.node, static_cast<double>(std::abs(edge.weight)));
  };
  std::for_each(network.outputs.begin(), network.outputs.end(), need);
  Size additions = 0;
  for (Size i = count_of(network.sums) - 1; i >= 0; --i) {
    if (!needed[network.inputs + i]) continue;
    ++additions;
    need(network.sums[i].a);
    need(network.sums[i].b);
  }
  return {additions, count_of(products)};
}

Network transposed(const Network& network) {
  Builder builder(static_cast<int>(network.outputs.size()));
  std::vector<std::vector<Weighted<Edge>>> users(network.inputs + network.sums.size());
  const auto reverse = [&](const Edge& edge, const Edge& user) {
    if (edge.node >= 0) users[edge.node].push_back({edge.weight, user});
  };
  for (int i = 0; i < count_of(network.outputs); ++i) reverse(network.outputs[i], {i, 1});
  for (Size i = count_of(network.sums) - 1; i >= 0; --i) {
    const Edge value = builder.sum(users[network.inputs + i]);
    reverse(network.sums[i].a, value);
    reverse(network.sums[i].b, value);
  }
  std::vector<Edge> outputs(network.inputs);
  for (int i = 0; i < network.inputs; ++i) outputs[i] = builder.sum(users[i]);
  return builder.finish(std::move(outputs));
}

std::vector<Real> evaluate(const Network& network, const std::vector<Real>& x) {
  std::vector<Real> values = x;
  const auto value = [&](const Edge& edge) {
    return edge.node < 0 ? 0 : edge.weight * values[edge.node];
  };
  for (const auto& [a, b] : network.sums) values.push_back(value(a) + value(b));
  std::vector<Real> y(network.outputs.size());
  std::transform(network.outputs.begin(), network.outputs.end(), y.begin(), value);
  return y;
}

Network network_of(const Formula& formula, Domain domain, const std::vector<bool>& present) {
  Network best = unroll(formula, domain, present);
  for (;;) {
    Network next = transposed(transposed(best));
    if (cost_of(next).total() >= cost_of(best).total()) return best;
    best = std::move(next);
  }
}

const Network& NetworkCache::get(const Formula& formula, Domain domain,
                                 const std::vector<bool>& present) {
  std::string key = to_string(formula);
  for (const bool flag : present) key += flag ? '1' : '0';
  std::unique_lock guard(lock_);
  if (const auto found = networks_.find(key); found != networks_.end()) return found->second;
  guard.unlock();
  Network network = network_of(formula, domain, present);
  guard.lock();
  return networks_.try_emplace(key, std::move(network)).first->second;
}

}  // namespace volute
