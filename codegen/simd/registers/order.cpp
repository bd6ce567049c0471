#include "codegen/simd/registers/order.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "codegen/simd/registers/liveness.hpp"

namespace volute {
namespace {

class Scheduler {
 public:
  Scheduler(const BasicBlock& block, const std::vector<Pointer>& pointers)
      : code_(block.instructions), pointers_(pointers), nodes_(code_.size()) {
    for (auto node = static_cast<Node>(code_.size()) - 1; node >= 0; --node) {
      if (code_[node].op != Op::Store && nodes_[node].users.empty()) continue;
      for (const Node operand : code_[node].operands) {
        Nodes& operands = nodes_[node].operands;
        if (operand == no_node || std::ranges::find(operands, operand) != operands.end()) continue;
        operands.push_back(operand);
        nodes_[operand].users.push_back(node);
        ++nodes_[operand].waiting;
      }
      if (reads_memory(code_[node].op) && !is_free(node)) loads_[memory_of(node)].push_back(node);
    }
    for (State& state : nodes_) {
      // By insertion, which keeps ties in order and takes no memory.
      const auto deeper = [&](Node a, Node b) { return nodes_[a].height > nodes_[b].height; };
      for (auto next = state.operands.begin(); next != state.operands.end(); ++next)
        std::rotate(std::upper_bound(state.operands.begin(), next, *next, deeper), next, next + 1);
      for (const Node operand : state.operands) {
        state.height = std::max(state.height, is_free(operand) ? 0 : nodes_[operand].height + 1);
      }
    }
  }

  std::vector<Instruction> run(bool loads_first) {
    ordered_.reserve(code_.size());
    for (Node node = 0; loads_first && node < count_of(code_); ++node) {
      if (reads_memory(code_[node].op) && !is_free(node) && !nodes_[node].users.empty())
        place(node);
    }
    for (Node node = 0; node < count_of(code_); ++node) {
      if (code_[node].op != Op::Store) continue;
      demand(code_[node].operands[0]);
      std::vector<Node>& loads = loads_[memory_of(node)];
      for (const Node load : loads) demand(load);
      loads.clear();
      demand(node);
    }
    return std::move(ordered_);
  }

 private:
  struct State {
    /// Each once, the deepest first.
    Nodes operands;
    Nodes users;
    /// The users that have yet to be placed.
    int waiting = 0;
    int height = 0;
    Node place = no_node;
  };

  [[nodiscard]] bool is_placed(Node node) const { return nodes_[node].place != no_node; }
  [[nodiscard]] int memory_of(Node node) const {
    return pointers_[code_[node].address.pointer].memory;
  }

  /// Constants and the entries of tables and diagonals can be fetched at any time.
  [[nodiscard]] bool is_free(Node node) const {
    const Instruction& instruction = code_[node];
    return instruction.op == Op::Constant ||
           (reads_memory(instruction.op) && (instruction.address.is_in_table() ||
                                             pointers_[instruction.address.pointer].into_diagonal));
  }

  /// A loop with its own stack, because a chain of additions may be as long as a codelet.
  void demand(Node root) {
    boost::container::small_vector<Node, 32> path{root};
    while (!path.empty()) {
      const Node node = path.back();
      const Nodes& operands = nodes_[node].operands;
      const auto missing = std::ranges::find_if(
          operands, [&](Node operand) { return !is_placed(operand) && !is_free(operand); });
      if (missing != operands.end()) {
        path.push_back(*missing);
        continue;
      }
      path.pop_back();
      if (!is_placed(node)) place_with_followers(node);
    }
  }

  void place_with_followers(Node first) {
    boost::container::small_vector<Node, 32> candidates{first};
    while (!candidates.empty()) {
      const Node node = candidates.back();
      candidates.pop_back();
      if (is_placed(node) ||
          (node != first && !(is_ready(node) && (frees_its_register(node) || starts_a_row(node)))))
        continue;
      place(node);
      // The other users of its operands are tried before its own users.
      candidates.insert(candidates.end(), nodes_[node].users.begin(), nodes_[node].users.end());
      for (const Node operand : nodes_[node].operands) {
        if (code_[operand].op == Op::Constant) continue;
        candidates.insert(candidates.end(), nodes_[operand].users.begin(),
                          nodes_[operand].users.end());
      }
    }
  }

  [[nodiscard]] bool is_ready(Node node) {
    const auto all_placed = [&](const auto& nodes) {
      return std::ranges::all_of(nodes,
                                 [&](Node each) { return is_placed(each) || is_free(each); });
    };
    return all_placed(nodes_[node].operands) &&
           (code_[node].op != Op::Store || all_placed(loads_[memory_of(node)]));
  }

  /// Whether a ready node takes the register of an operand: alone, or with a sibling that is ready
  /// too, as the two outputs of a butterfly take those of its inputs.
  [[nodiscard]] bool frees_its_register(Node node) {
    if (code_[node].op == Op::Store) return true;
    int shared = 0;
    for (const Node operand : nodes_[node].operands) {
      const State& state = nodes_[operand];
      if (is_free(operand)) continue;
      if (state.waiting == 1) return true;
      if (state.waiting == 2 && std::ranges::all_of(state.users, [&](Node user) {
            return is_placed(user) || is_ready(user);
          })) {
        ++shared;
      }
    }
    return shared >= 2;
  }

  /// Whether it is one of many products of a value with the entries of a table. Each starts a sum,
  /// and once all sums have started, every further input is used up as soon as it is loaded.
  [[nodiscard]] bool starts_a_row(Node node) const {
    const auto [entry, value, unused] = code_[node].operands;
    return code_[node].op == Op::Multiply && reads_memory(code_[entry].op) && is_free(entry) &&
           nodes_[value].users.size() > 2;
  }

  void place(Node node) {
    Instruction instruction = code_[node];
    for (const Node operand : nodes_[node].operands) {
      if (!is_placed(operand)) place(operand);
      --nodes_[operand].waiting;
    }
    for (Node& operand : instruction.operands) {
      if (operand != no_node) operand = nodes_[operand].place;
    }
    nodes_[node].place = static_cast<Node>(ordered_.size());
    ordered_.push_back(instruction);
  }

  const std::vector<Instruction>& code_;
  const std::vector<Pointer>& pointers_;
  std::vector<State> nodes_;
  /// For each memory, the loads that a store to it has to wait for.
  std::map<int, std::vector<Node>> loads_;
  std::vector<Instruction> ordered_;
};

}  // namespace

BasicBlock order_instructions(const BasicBlock& block, const std::vector<Pointer>& pointers,
                              bool loads_first) {
  return {Scheduler(block, pointers).run(loads_first), block.constants};
}

}  // namespace volute
