#include "explorer/dag_views.hpp"

#include <fmt/format.h>

#include <set>

#include "explorer/entries.hpp"
#include "formula/print.hpp"

namespace volute {
namespace {

std::string port_name(char letter, int real, Domain domain) {
  return domain == Domain::Real
             ? fmt::format("{}{}", letter, real)
             : fmt::format("{}{}.{}", letter, real / 2, real % 2 == 0 ? "re" : "im");
}

/// One value of a kernel as a weighted sum of others.
struct Assignment {
  std::string target;
  std::vector<std::pair<Real, std::string>> terms;
};

/// Those that the outputs need, and then the outputs.
std::vector<Assignment> assignments_of(const ShownKernel& kernel) {
  const Network& network = kernel.network;
  std::vector<bool> needed(network.inputs + network.sums.size());
  for (const Network::Edge& output : network.outputs) {
    if (output.node >= 0) needed[output.node] = true;
  }
  for (int node = static_cast<int>(needed.size()) - 1; node >= network.inputs; --node) {
    const auto& [a, b] = network.sums[node - network.inputs];
    if (needed[node]) needed[a.node] = true;
    if (needed[node] && b.node >= 0) needed[b.node] = true;
  }
  std::vector<Assignment> all;
  std::vector<std::string> names(needed.size());
  const auto term = [&](const Network::Edge& edge) {
    return std::pair(edge.weight, names[edge.node]);
  };
  for (int node = 0; node < count_of(needed); ++node) {
    names[node] =
        node < network.inputs ? port_name('x', node, kernel.input) : fmt::format("t{}", all.size());
    if (node < network.inputs || !needed[node]) continue;
    const auto& [a, b] = network.sums[node - network.inputs];
    all.push_back({names[node], {term(a)}});
    if (b.node >= 0) all.back().terms.push_back(term(b));
  }
  for (int real = 0; real < count_of(network.outputs); ++real) {
    all.push_back({port_name('y', real, kernel.output), {}});
    if (network.outputs[real].node >= 0) all.back().terms = {term(network.outputs[real])};
  }
  return all;
}

std::string title_of(const ShownKernel& kernel) {
  const NetworkCost cost = cost_of(kernel.network);
  return fmt::format("{}: {} additions, {} multiplications", kernel.name, cost.additions,
                     cost.multiplications);
}

}  // namespace

std::vector<ShownKernel> kernels_of(const std::vector<const Stage*>& stages,
                                    NetworkCache& networks) {
  std::vector<ShownKernel> kernels;
  std::set<std::pair<std::string, Domain>> seen;
  for (const Stage* stage : stages) {
    for (const Piece& piece : stage->pieces) {
      for (const Operation& operation : piece.kernel) {
        const auto* kernel = std::get_if<Multiplication>(&operation);
        if (kernel == nullptr || !seen.emplace(to_string(kernel->formula), kernel->domain).second)
          continue;
        const auto& [formula, domain, name] = *kernel;
        kernels.push_back(
            {kernel_text(*kernel), domain, formula.output_for(domain),
             networks.get(formula, domain, std::vector(formula.cols() * parts_of(domain), true))});
      }
    }
  }
  return kernels;
}

std::string dag_text(const std::vector<ShownKernel>& kernels, Paint paint) {
  if (kernels.empty()) return "no kernel: it only moves and scales values\n";
  ExactForms forms(1);
  std::string text;
  for (const ShownKernel& kernel : kernels) {
    text += paint.heading("kernel " + title_of(kernel)) + '\n';
    for (const auto& [target, terms] : assignments_of(kernel)) {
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

std::string dag_dot(const std::vector<ShownKernel>& kernels) {
  ExactForms forms(1);
  std::string text =
      "digraph kernels {\n  rankdir=LR;\n  node [shape=plaintext, fontname=\"sans-serif\"];\n";
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    text +=
        fmt::format("  subgraph cluster{} {{\n    label=\"{:.200}\";\n", k, title_of(kernels[k]));
    for (int real = 0; real < kernels[k].network.inputs; ++real)
      text += fmt::format("    \"{0}:{1}\" [label=\"{1}\"];\n", k,
                          port_name('x', real, kernels[k].input));
    for (const auto& [target, terms] : assignments_of(kernels[k])) {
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
