#include "codegen/simd/fixed_codelet.hpp"

#include <map>

namespace volute {
namespace {

using DagOp = FixedDag::Op;
using DagNode = FixedDag::Node;

/// The operations of a DAG on whole vectors.
class IntegerArithmetic {
 public:
  IntegerArithmetic(std::span<const Scale> factors, Size width, FactorLoader& loader,
                    BlockBuilder& builder)
      : factors_(factors), width_(width), loader_(loader), builder_(builder) {}

  Node zero() { return builder_.exact_constant(width_, 0); }

  Node add(DagOp op, Node a, Node b, bool saturates) {
    const bool native = builder_.target().isa->halving_adds || bits() > 15;
    switch (op) {
      case DagOp::Add: return emit(Op::Add, a, b, saturates);
      case DagOp::HalfAdd:
        if (native) return emit(Op::HalfAdd, a, b);
        a = flipped(a);
        b = flipped(b);
        return flipped(emit(Op::Average, std::min(a, b), std::max(a, b)));
      case DagOp::HalfSubtract:
        return native ? emit(Op::HalfSubtract, a, b)
                      : add(DagOp::Subtract, add(DagOp::HalfAdd, a, b, false), b, false);
      default:
        if (saturates || !(is_flipped(a) || is_flipped(b)))
          return emit(Op::Subtract, a, b, saturates);
        a = flipped(a);
        return emit(Op::Subtract, flipped(b), a);
    }
  }

  /// With one node for all lanes, or with one for each place of a pair.
  Node scale(Node x, std::initializer_list<DagNode> nodes) {
    const Scale &first = factors_[nodes.begin()->factor],
                &last = factors_[std::rbegin(nodes)->factor];
    const bool one = first == last;
    // Two lanes in one word have a halving sum, but no product.
    const auto halves = [&](const DagNode& node) {
      return node.op == DagOp::TimesRe && factors_[node.factor] == Scale{Real(0.5)};
    };
    if (builder_.target().is_packed() && std::ranges::all_of(nodes, halves))
      return emit(Op::HalfAdd, x, builder_.exact_constant(width_, 1));
    Pattern pattern;
    for (const DagNode& node : nodes) {
      pattern.push_back({node.op == DagOp::TimesRe ? Table::Cell::Part::Re : Table::Cell::Part::Im,
                         one ? 0 : static_cast<int>(pattern.size())});
    }
    const auto [known, is_new] =
        vectors_.try_emplace({nodes.begin()->factor, nodes.begin()->op, std::rbegin(nodes)->factor,
                              std::rbegin(nodes)->op});
    if (is_new)
      known->second = loader_.fetch(
          one ? loader_.in_lanes({first}) : loader_.in_lanes({first, last}), {pattern})[0];
    return emit(Op::Multiply, known->second, x);
  }

  /// For whole values, which belong to these lanes of the loop nest.
  Node rotate(Node x, const DagNode& node, std::span<const Substitution> lanes) {
    using enum Table::Cell::Part;
    const Node factor = loader_.fetch(FactorLoader::in_lanes({factors_[node.factor]}, lanes),
                                      {{{Re}, {node.conjugated ? MinusIm : Im}}})[0];
    return builder_.emit({.op = Op::MultiplyComplex,
                          .lanes = 2 * static_cast<int>(lanes.size()),
                          .operands = {factor, x, no_node},
                          .saturates = node.saturates});
  }

  Node emit(Op op, Node a, Node b, bool saturates = false) {
    return builder_.emit({.op = op,
                          .lanes = static_cast<int>(width_),
                          .operands = {a, b, no_node},
                          .saturates = saturates});
  }

 private:
  [[nodiscard]] int bits() const { return fraction_bits_of(builder_.target().precision); }
  /// Nothing else in fixed point takes an exclusive or.
  [[nodiscard]] bool is_flipped(Node x) const { return builder_[x].op == Op::Xor; }

  /// x86 has no halving sum, but an average of unsigned integers that rounds up. The largest
  /// integer less x is unsigned, and the average of two such is the same of ⌊(a + b)/2⌋.
  Node flipped(Node x) {
    if (is_flipped(x)) return builder_[x].operands[0];
    return emit(Op::Xor, x, builder_.exact_constant(width_, std::ldexp(1.0, bits()) - 1));
  }

  std::span<const Scale> factors_;
  Size width_;
  FactorLoader& loader_;
  BlockBuilder& builder_;
  std::map<std::tuple<int, DagOp, int, DagOp>, Node> vectors_;
};

/// What the two parts of one complex product have in common.
DagNode whole_product(DagNode node) {
  node.op = DagOp::ProductRe;
  node.saturates = false;
  return node;
}

/// The complex products of a DAG. One saturates if either of its parts does.
std::map<DagNode, DagNode> products_in(const FixedDag& dag) {
  std::map<DagNode, DagNode> products;
  for (const DagNode& node : dag.nodes) {
    if (node.rotates())
      products.try_emplace(whole_product(node), node).first->second.saturates |= node.saturates;
  }
  return products;
}

/// Gives each node a vector.
std::vector<Node> with_parts_apart(const FixedDag& dag, std::span<const Node> inputs,
                                   IntegerArithmetic& arithmetic, FactorLoader& loader,
                                   Shuffler& shuffler, Size whole_lanes) {
  const std::span<const Substitution> lanes = loader.lanes();
  const Size width = count_of(lanes), values = std::min(width, whole_lanes / 2);
  const std::map<DagNode, DagNode> products = products_in(dag);
  std::map<DagNode, std::vector<Node>> rotated;
  std::vector<Node> x;
  const auto part_of_product = [&](const DagNode& node) {
    std::vector<Node>& whole = rotated[whole_product(node)];
    for (Size first = count_of(whole) * values; first < width; first += values) {
      std::vector<Element> pairs;
      for (auto lane = static_cast<int>(first); lane < first + values; ++lane)
        pairs.insert(pairs.end(), {{x[node.a], lane}, {x[node.b], lane}});
      whole.push_back(arithmetic.rotate(shuffler.assemble(pairs), products.at(whole_product(node)),
                                        lanes.subspan(first, values)));
    }
    std::vector<Element> parts;
    for (Size lane = 0; lane < width; ++lane) {
      parts.push_back({whole[lane / values], static_cast<int>(2 * (lane % values)) +
                                                 (node.op == DagOp::ProductIm ? 1 : 0)});
    }
    return shuffler.assemble(parts);
  };
  for (const DagNode& node : dag.nodes) {
    x.push_back(node.adds()      ? arithmetic.add(node.op, x[node.a], x[node.b], node.saturates)
                : node.scales()  ? arithmetic.scale(x[node.a], {node})
                : node.rotates() ? part_of_product(node)
                : node.op == DagOp::Zero ? arithmetic.zero()
                                         : inputs[node.a]);
  }
  std::vector<Node> outputs;
  for (const int output : dag.outputs) outputs.push_back(x[output]);
  return outputs;
}

/// Puts two nodes into each vector, in its even and its odd lanes. It starts from the outputs, and
/// two like nodes ask for their operands in pairs too.
class Pairing {
 public:
  Pairing(const FixedDag& dag, std::span<const Node> inputs, IntegerArithmetic& arithmetic,
          FactorLoader& loader, Shuffler& shuffler, const Isa& isa)
      : nodes_(dag.nodes),
        inputs_(inputs),
        arithmetic_(arithmetic),
        lanes_(loader.lanes()),
        shuffler_(shuffler),
        isa_(isa),
        products_(products_in(dag)) {
    std::map<Descent, int> kin;
    for (const DagNode& node : nodes_)
      states_.push_back(
          {kin.try_emplace(descent_of(node), kin.size()).first->second, side_of(node)});
  }

  Node pair(int even, int odd) {
    const auto [known, is_new] = pairs_.try_emplace({even, odd});
    if (!is_new) return known->second;
    if (!(is_placed(even) && is_placed(odd)) && are_alike(even, odd)) {
      if (states_[even].side <= states_[odd].side) return known->second = together(even, odd);
      pair(odd, even);
    }
    const Element first = place_of(even);
    return known->second = joined(first, place_of(odd));
  }

 private:
  struct State {
    /// The same for the nodes that differ only in the parts that they take, and in signs.
    int kin;
    /// 1 if it stands for an imaginary part.
    int side;
    /// The first lane that has it.
    Element place{no_node, 0};
  };

  /// A kind of operation, and the kin of its operands, or the number of a complex input.
  using Descent = std::tuple<DagOp, int, int>;

  [[nodiscard]] Descent descent_of(const DagNode& node) const {
    if (node.op <= DagOp::Zero) return {node.op, node.a / 2, 0};
    const int a = states_[node.a].kin;
    if (!node.adds()) return {node.scales() ? DagOp::TimesRe : DagOp::ProductRe, a, 0};
    return {DagOp::Add, std::min(a, states_[node.b].kin), std::max(a, states_[node.b].kin)};
  }

  [[nodiscard]] int side_of(const DagNode& node) const {
    if (node.op == DagOp::Input) return node.a % 2;
    if (node.op == DagOp::Zero || node.rotates()) return node.op == DagOp::ProductIm ? 1 : 0;
    return states_[is_zero(node.a) && node.adds() ? node.b : node.a].side;
  }

  [[nodiscard]] bool is_placed(int node) const { return states_[node].place.node != no_node; }
  [[nodiscard]] bool is_zero(int node) const { return nodes_[node].op == DagOp::Zero; }

  [[nodiscard]] bool are_alike(int p, int q) const {
    const DagNode &x = nodes_[p], &y = nodes_[q];
    return p != q && ((x.scales() && y.scales()) ||
                      (x.adds() && x.halves() == y.halves() && states_[p].kin == states_[q].kin));
  }

  Node joined(const Element& even, const Element& odd) {
    std::vector<Element> elements;
    for (int lane = 0; lane < 2 * count_of(lanes_); lane += 2)
      elements.insert(elements.end(), {{even.node, lane + even.lane}, {odd.node, lane + odd.lane}});
    return shuffler_.assemble(elements);
  }

  Node together(int even, int odd) {
    const Node both = nodes_[even].scales() ? arithmetic_.scale(pair(nodes_[even].a, nodes_[odd].a),
                                                                {nodes_[even], nodes_[odd]})
                                            : sums(nodes_[even], nodes_[odd]);
    if (!is_placed(even)) states_[even].place = {both, 0};
    if (!is_placed(odd)) states_[odd].place = {both, 1};
    return both;
  }

  Node sums(DagNode even, DagNode odd) {
    if (states_[even.a].kin != states_[odd.a].kin) {
      if (DagNode& sum = odd.subtracts() ? even : odd; !sum.subtracts()) std::swap(sum.a, sum.b);
    }
    const bool saturates = even.saturates || odd.saturates;
    const Node a = pair(even.a, odd.a);
    if (even.op != odd.op && isa_.complex_arithmetic && !saturates) {
      const Op op = even.halves()
                        ? (even.subtracts() ? Op::HalfAddRotated : Op::HalfSubtractRotated)
                        : (even.subtracts() ? Op::AddRotated : Op::SubtractRotated);
      return arithmetic_.emit(op, a, pair(odd.b, even.b));
    }
    const Node b = pair(even.b, odd.b), first = arithmetic_.add(even.op, a, b, saturates);
    return joined({first, 0}, {arithmetic_.add(odd.op, a, b, saturates), 1});
  }

  Element place_of(int number) {
    if (is_placed(number)) return states_[number].place;
    for (int other = 0; other < count_of(nodes_); ++other) {
      if (is_placed(other) || states_[other].side == states_[number].side ||
          states_[other].kin != states_[number].kin || !are_alike(number, other))
        continue;
      states_[number].side == 0 ? together(number, other) : together(other, number);
      return states_[number].place;
    }
    const Element place = alone(nodes_[number]);
    return states_[number].place = place;
  }

  /// The other lanes of the result are of no use, unless it is a complex product.
  Element alone(const DagNode& node) {
    if (node.op == DagOp::Input) return {inputs_[node.a / 2], node.a % 2};
    if (node.op == DagOp::Zero) return {arithmetic_.zero(), 0};
    if (node.rotates()) {
      const auto [known, is_new] = rotated_.try_emplace(whole_product(node));
      if (is_new)
        known->second =
            arithmetic_.rotate(pair(node.a, node.b), products_.at(known->first), lanes_);
      return {known->second, node.op == DagOp::ProductIm ? 1 : 0};
    }
    const Element a = place_of(node.a);
    if (node.scales()) return {arithmetic_.scale(a.node, {node, node}), a.lane};
    const Element b = place_of(node.b);
    const bool in_line = a.lane == b.lane || is_zero(node.a);
    const Node second = in_line ? b.node : joined({b.node, 1}, {b.node, 0});
    return {arithmetic_.add(node.op, a.node, second, node.saturates), in_line ? b.lane : a.lane};
  }

  const std::vector<DagNode>& nodes_;
  std::span<const Node> inputs_;
  IntegerArithmetic& arithmetic_;
  std::span<const Substitution> lanes_;
  Shuffler& shuffler_;
  const Isa& isa_;
  std::map<DagNode, DagNode> products_;
  std::vector<State> states_;
  std::map<std::pair<int, int>, Node> pairs_;
  std::map<DagNode, Node> rotated_;
};

}  // namespace

std::vector<Node> build_fixed_codelet(const LoopNest& nest, const FixedCodelet& codelet,
                                      const std::vector<Node>& inputs, FactorLoader& factors,
                                      BlockBuilder& builder, Shuffler& shuffler) {
  const FixedDag& dag = *codelet.dag;
  const Size vectors = dag.inputs / (nest.paired ? 2 : 1);
  std::vector<Node> outputs;
  for (Size copy = 0; copy * vectors < count_of(inputs); ++copy) {
    const std::span<const Node> own = std::span(inputs).subspan(copy * vectors, vectors);
    IntegerArithmetic arithmetic(std::span(codelet.factors).subspan(copy * dag.factors),
                                 nest.width(), factors, builder);
    if (!nest.paired) {
      std::ranges::copy(
          with_parts_apart(dag, own, arithmetic, factors, shuffler, builder.target().lanes()),
          std::back_inserter(outputs));
      continue;
    }
    Pairing pairing(dag, own, arithmetic, factors, shuffler, *builder.target().isa);
    for (std::size_t i = 0; i < dag.outputs.size(); i += 2)
      outputs.push_back(pairing.pair(dag.outputs[i], dag.outputs[i + 1]));
  }
  return outputs;
}

}  // namespace volute
