#include "explorer/dag_views.hpp"

#include <fmt/format.h>

#include <set>

#include "formula/reference/matrix.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

std::string access_name(char letter, int real, Domain domain) {
  return domain == Domain::Real
             ? fmt::format("{}{}", letter, real)
             : fmt::format("{}{}.{}", letter, real / 2, real % 2 == 0 ? "re" : "im");
}

/// One value of a codelet as a weighted sum of others.
struct Assignment {
  std::string target;
  std::vector<std::pair<Real, std::string>> terms;
};

/// Those that the outputs need, and then the outputs.
std::vector<Assignment> assignments_of(const ShownCodelet& codelet) {
  const LinearDag& dag = codelet.dag;
  std::vector<bool> needed(dag.inputs + dag.sums.size());
  for (const LinearDag::Edge& output : dag.outputs) {
    if (output.node >= 0) needed[output.node] = true;
  }
  for (int node = static_cast<int>(needed.size()) - 1; node >= dag.inputs; --node) {
    const auto& [a, b] = dag.sums[node - dag.inputs];
    if (needed[node]) needed[a.node] = true;
    if (needed[node] && b.node >= 0) needed[b.node] = true;
  }
  std::vector<Assignment> all;
  std::vector<std::string> names(needed.size());
  const auto term = [&](const LinearDag::Edge& edge) {
    return std::pair(edge.weight, names[edge.node]);
  };
  for (int node = 0; node < count_of(needed); ++node) {
    names[node] =
        node < dag.inputs ? access_name('x', node, codelet.input) : fmt::format("t{}", all.size());
    if (node < dag.inputs || !needed[node]) continue;
    const auto& [a, b] = dag.sums[node - dag.inputs];
    all.push_back({names[node], {term(a)}});
    if (b.node >= 0) all.back().terms.push_back(term(b));
  }
  for (int real = 0; real < count_of(dag.outputs); ++real) {
    all.push_back({access_name('y', real, codelet.output), {}});
    if (dag.outputs[real].node >= 0) all.back().terms = {term(dag.outputs[real])};
  }
  return all;
}

std::string title_of(const ShownCodelet& codelet) {
  const DagCost cost = cost_of(codelet.dag);
  return fmt::format("{}: {} additions, {} multiplications", codelet.name, cost.additions,
                     cost.multiplications);
}

}  // namespace

std::vector<ShownCodelet> codelets_of(const std::vector<const Stage*>& stages, DagCache& dags) {
  std::vector<ShownCodelet> codelets;
  std::set<std::pair<std::string, Domain>> seen;
  for (const Stage* stage : stages) {
    for (const LoopNest& nest : stage->nests) {
      for (const Operation& operation : nest.body) {
        const auto* codelet = std::get_if<Codelet>(&operation);
        if (codelet == nullptr ||
            !seen.emplace(to_string(codelet->formula), codelet->domain).second)
          continue;
        const auto& [formula, domain, name] = *codelet;
        codelets.push_back(
            {codelet_text(*codelet), domain, formula.output_for(domain),
             dags.get(formula, domain, std::vector(formula.cols() * parts_of(domain), true))});
      }
    }
  }
  return codelets;
}

std::string dag_text(const std::vector<ShownCodelet>& codelets, Paint paint) {
  if (codelets.empty()) return "no codelet: it only moves, scales or maps values\n";
  ExactForms forms(1);
  std::string text;
  for (const ShownCodelet& codelet : codelets) {
    text += paint.heading("codelet " + title_of(codelet)) + '\n';
    for (const auto& [target, terms] : assignments_of(codelet)) {
      std::string sum;
      for (const auto& [weight, name] : terms) {
        const std::string& factor = forms.text_of(abs(weight));
        sum += fmt::format("{}{}{}",
                           sum.empty() ? (weight < 0 ? "-" : "") : (weight < 0 ? " - " : " + "),
                           factor == "1" ? "" : factor + " · ", name);
      }
      text += fmt::format("  {} = {}\n", target, sum.empty() ? "0" : sum);
    }
  }
  return text;
}

std::string dag_dot(const std::vector<ShownCodelet>& codelets) {
  ExactForms forms(1);
  std::string text =
      "digraph codelets {\n  rankdir=LR;\n  node [shape=plaintext, fontname=\"sans-serif\"];\n";
  for (std::size_t k = 0; k < codelets.size(); ++k) {
    text +=
        fmt::format("  subgraph cluster{} {{\n    label=\"{:.200}\";\n", k, title_of(codelets[k]));
    for (int real = 0; real < codelets[k].dag.inputs; ++real)
      text += fmt::format("    \"{0}:{1}\" [label=\"{1}\"];\n", k,
                          access_name('x', real, codelets[k].input));
    for (const auto& [target, terms] : assignments_of(codelets[k])) {
      text += fmt::format("    \"{}:{}\" [label=\"{}\"{}];\n", k, target,
                          terms.size() == 2 ? "+" : target,
                          terms.size() == 2 ? ", shape=circle, width=0.3, fixedsize=true" : "");
      for (const auto& [weight, name] : terms) {
        const std::string& factor = forms.text_of(weight);
        text += fmt::format("    \"{0}:{1}\" -> \"{0}:{2}\"{3};\n", k, name, target,
                            factor == "1" ? "" : fmt::format(" [label=\"{}\"]", factor));
      }
    }
    text += "  }\n";
  }
  return text + "}\n";
}

}  // namespace volute
