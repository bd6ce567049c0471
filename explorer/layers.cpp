#include <algorithm>

#include "explorer/pictures.hpp"
#include "formula/error.hpp"
#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/constructors.hpp"
#include "rewrite/identities/identities.hpp"

namespace volute {
namespace {

using Layers = std::vector<Formula>;

constexpr Size most_layers = 400;

void append_layers(Layers& layers, const Layers& more) {
  layers.insert(layers.end(), more.begin(), more.end());
  if (count_of(layers) > most_layers)
    throw BadInput("the formula has too many factors to draw",
                   "look at a smaller one, or at a lower power");
}

/// The summands start together, and those that are done wait as identities.
Layers layers_of_sum(const Formula& sum) {
  std::vector<Layers> parts;
  std::size_t depth = 0;
  for (const Formula& summand : sum.operands())
    depth = std::max(depth, parts.emplace_back(layers_of(summand)).size());
  Layers layers;
  for (std::size_t left = depth; left > 0; --left) {
    std::vector<Formula> summands;
    summands.reserve(parts.size());
    for (const Layers& part : parts)
      summands.push_back(left > part.size() ? identity(part.front().rows())
                                            : part[part.size() - left]);
    layers.push_back(simplify(direct_sum(summands)));
  }
  return layers;
}

}  // namespace

std::vector<Formula> layers_of(const Formula& formula) {
  Layers layers;
  formula.match(
      [&](const spl::Product& node) {
        for (const Formula& factor : node.operands) append_layers(layers, layers_of(factor));
      },
      [&](const spl::Power& node) {
        for (Size i = 0; i < node.exponent; ++i) append_layers(layers, layers_of(node.operands[0]));
      },
      [&](const spl::Tagged& node) { layers = layers_of(node.operands[0]); },
      [&](const spl::Scaled& node) {
        layers = layers_of(node.operands[0]);
        layers.front() = scaled(node.factor, layers.front());
      },
      [&](const spl::Tensor& node) {
        for (const auto& [left, operand, right] : axes_of(node)) {
          Layers along = layers_of(operand);
          for (Formula& layer : along)
            layer = simplify(tensor({identity(left), layer, identity(right)}));
          append_layers(along, layers);
          layers = along;
        }
      },
      // Summands that change the kind of their data would have to do so in step.
      [&](const spl::DirectSum&) {
        if (formula.linearity() != Linearity::OverReals) layers = layers_of_sum(formula);
      },
      [&](const spl::Interleaved& node) {
        if (node.operands[0].linearity() == Linearity::RealMatrix) return;
        Domain domain = node.operands[0].shape().input;
        const Layers inner = layers_of(node.operands[0]);
        for (auto layer = inner.rbegin(); layer != inner.rend();
             domain = layer++->output_for(domain))
          layers.insert(layers.begin(), layer->linearity() != Linearity::RealMatrix
                                            ? interleaved(*layer)
                                            : simplify(tensor(*layer, identity(parts_of(domain)))));
      },
      [](const auto&) {});
  return layers.empty() ? Layers{formula} : layers;
}

}  // namespace volute
