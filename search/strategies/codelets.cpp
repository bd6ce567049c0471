#include "search/strategies/codelets.hpp"

#include <algorithm>
#include <utility>

#include "formula/spl/analysis/unrolled.hpp"
#include "formula/text/print.hpp"
#include "search/space/outline.hpp"

namespace volute {
namespace {

/// The entries of a diagonal that take a product: the first row and column of twiddles are ones.
Size factors_in(const Formula& diagonal) {
  const auto* twiddle = diagonal.as<spl::Twiddle>();
  return twiddle != nullptr ? (twiddle->m - 1) * (diagonal.rows() / twiddle->m - 1)
                            : diagonal.rows();
}

}  // namespace

const std::vector<CodeletSearch::Codelet>& CodeletSearch::ranked(const Formula& formula) {
  require_unrollable(formula);
  const std::string key = key_of(formula);
  if (const auto known = ranked_.find(key); known != ranked_.end()) return known->second;

  std::vector<Breakdown> breakdowns = rules_.for_codelet(formula);
  if (care_ == Care::Quick && breakdowns.size() > 1) {
    std::vector<double> sums;
    sums.reserve(breakdowns.size());
    for (const Breakdown& each : breakdowns) sums.push_back(sum_of_parts(formula, each));
    breakdowns = {breakdowns[std::ranges::min_element(sums) - sums.begin()]};
  }
  std::vector<Codelet> codelets;
  for (const auto& [rule, application] : breakdowns) {
    checkpoint_.pass();
    std::vector<Ruletree> children;
    for (const Formula& child : application.children) children.push_back(best(child).tree);
    const Ruletree tree =
        make_ruletree(formula, *rule, application.parameters, std::move(children));
    codelets.push_back({tree, instructions(tree->expansion, formula)});
  }
  std::ranges::stable_sort(
      codelets, [](const Codelet& a, const Codelet& b) { return a.instructions < b.instructions; });
  return ranked_[key] = std::move(codelets);
}

double CodeletSearch::sum_of_parts(const Formula& formula, const Breakdown& breakdown) {
  using Kind = Outline::Item::Kind;
  const double parts = style_.paired ? 1 : 2, product = parts * (style_.fused ? 1.5 : 3);
  double sum = 0;
  for (const Outline::Item& item : outline_of(formula, breakdown).items) {
    const bool on_both_parts = item.formula.linearity() == Linearity::RealMatrix &&
                               item.domain.value_or(formula.shape().input) == Domain::Complex;
    if (item.kind == Kind::Diagonal)
      sum += item.count * product * static_cast<double>(factors_in(item.formula));
    if (item.kind == Kind::Child || item.kind == Kind::Codelet)
      sum += item.count * (on_both_parts ? parts : 1) *
             (item.kind == Kind::Child ? best(item.formula).instructions
                                       : instructions(item.formula, item.formula));
  }
  return sum;
}

double CodeletSearch::instructions(const Formula& expansion, const Formula& formula) {
  const bool matrix = formula.linearity() == Linearity::ComplexMatrix;
  const Domain domain = formula.shape().input;
  std::vector<bool> present(expansion.cols() * parts_of(domain), true);
  for (std::size_t i = 1; style_.paired && matrix && i < present.size(); i += 2) present[i] = false;

  const LinearDag& dag = dags_.get(expansion, domain, present);
  const DagCost cost = cost_of(dag);
  // Multiplications fuse into additions, but each different one takes a constant.
  double count = static_cast<double>(cost.additions) +
                 (style_.fused ? 0.05 : 1) * static_cast<double>(cost.multiplications);
  for (std::size_t i = 1; style_.paired && matrix && i < dag.outputs.size(); i += 2) {
    if (dag.outputs[i].node >= 0) count += 1.5;
  }
  return count;
}

}  // namespace volute
