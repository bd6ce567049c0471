// A constant codelet as a hash-consed linear DAG, in which each node is the weighted sum
// of two others. The simplifier is the builder itself, so no DAG holds what it could remove:
//
//  - zeros vanish, and weights of ±1 cost nothing;
//  - a weight stays on its edge until it is needed, so c·x + c·y becomes c·(x + y). That
//    is only for a c near one, and weights merge only while their product is safe; see
//    formula/number/magnitudes.hpp;
//  - a sum that exists already, up to sign, is found by its linear form and not by its shape.
//
// Reversing all edges gives the transposed matrix, in which a value with several users is a sum.
// Building that, and transposing it back, lets the same rules find what users have in common.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

struct LinearDag {
  /// weight · node. The default is zero.
  struct Edge {
    int node = -1;
    Real weight = 0;
  };

  /// With zero for b, it only keeps two weights apart.
  struct Sum {
    Edge a;
    Edge b;
  };

  /// The first nodes are the inputs, and node inputs + i is sums[i].
  int inputs = 0;
  std::vector<Sum> sums;
  std::vector<Edge> outputs;
};

struct DagCost {
  Size additions = 0;
  Size multiplications = 0;

  [[nodiscard]] Size total() const { return additions + multiplications; }
};

/// The operations that the outputs need, without fused multiply-adds.
DagCost cost_of(const LinearDag& dag);

LinearDag transposed(const LinearDag& dag);

std::vector<Real> evaluate(const LinearDag& dag, const std::vector<Real>& x);

/// The simplified DAG of a fully expanded formula, on reals. `present` says for each real input
/// whether it may differ from zero.
LinearDag dag_of(const Formula& formula, Domain domain, const std::vector<bool>& present);

/// Keeps the DAGs of a search, whose candidates have most of their codelets in common. Threads
/// may share one.
class DagCache {
 public:
  const LinearDag& get(const Formula& formula, Domain domain, const std::vector<bool>& present);
  /// About the memory that they take.
  [[nodiscard]] Size bytes() const { return bytes_; }

 private:
  std::mutex lock_;
  std::map<std::string, LinearDag> dags_;
  Size bytes_ = 0;
};

}  // namespace volute
