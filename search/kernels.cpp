#include "search/kernels.hpp"

#include <algorithm>
#include <utility>

#include "formula/print.hpp"
#include "formula/unrolled.hpp"

namespace volute {

KernelSearch::KernelSearch(const Problem& problem, bool paired, NetworkCache& networks)
    : rules_(problem.rules),
      checkpoint_(problem.checkpoint),
      fused_(problem.target.isa->fma && problem.objective != Objective::Operations),
      paired_(paired),
      networks_(networks) {}

const std::vector<KernelSearch::Kernel>& KernelSearch::ranked(const Formula& formula) {
  require_unrollable(formula);
  const std::string key = to_string(formula);
  if (const auto known = ranked_.find(key); known != ranked_.end()) return known->second;

  std::vector<Kernel> kernels;
  for (const auto& [rule, way] : rules_.for_kernel(formula)) {
    checkpoint_.pass();
    std::vector<Ruletree> children;
    for (const Formula& child : way.children) children.push_back(best(child).tree);
    const Ruletree tree = make_ruletree(formula, *rule, way.parameters, std::move(children));
    kernels.push_back({tree, instructions(tree->expansion, formula)});
  }
  std::stable_sort(kernels.begin(), kernels.end(), [](const Kernel& a, const Kernel& b) {
    return a.instructions < b.instructions;
  });
  return ranked_[key] = std::move(kernels);
}

double KernelSearch::instructions(const Formula& expansion, const Formula& formula) {
  const bool matrix = formula.linearity() == Linearity::ComplexMatrix;
  const Domain domain = formula.shape().input;
  std::vector<bool> present(expansion.cols() * parts_of(domain), true);
  for (std::size_t i = 1; paired_ && matrix && i < present.size(); i += 2) present[i] = false;

  const Network& network = networks_.get(expansion, domain, present);
  const NetworkCost cost = cost_of(network);
  // Multiplications fuse into additions, but each different one takes a constant.
  double count = static_cast<double>(cost.additions) +
                 (fused_ ? 0.05 : 1) * static_cast<double>(cost.multiplications);
  for (std::size_t i = 1; paired_ && matrix && i < network.outputs.size(); i += 2) {
    if (network.outputs[i].node >= 0) count += 1.5;
  }
  return count;
}

}  // namespace volute
