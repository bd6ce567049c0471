#include "codegen/simd/registers/interleave.hpp"

#include <algorithm>
#include <map>

#include "codegen/simd/registers/liveness.hpp"

namespace volute {
namespace {

/// One for a constant on its way from memory, and one for the copy that a multiply-add may need.
constexpr int reserved_registers = 2;

class Interleaver {
 public:
  Interleaver(const BasicBlock& block, const std::vector<Pointer>& pointers, const Target& target)
      : code_(block.instructions),
        core_(target.machine->core),
        room_(target.isa->registers - reserved_registers),
        states_(code_.size()) {
    const std::vector<Nodes> users = users_in(block);
    std::map<int, Node> last_loads;
    std::vector<int> changes(code_.size());
    for (Node node = 0; node < count_of(code_); ++node) {
      const Instruction& each = code_[node];
      State& state = states_[node];
      for (const Node user : users[node]) {
        Nodes& operands = states_[user].operands;
        if (!operands.empty() && operands.back() == node) continue;
        operands.push_back(node);
        ++state.waiting;
      }
      state.takes_register = each.op != Op::Constant && state.waiting > (is_fetch(node) ? 1 : 0);
      if (state.takes_register) {
        ++changes[node];
        --changes[users[node].front()];
      }
      if (!accesses_memory(each.op) || each.address.is_in_table()) continue;
      Node& last =
          last_loads.try_emplace(pointers[each.address.pointer].memory, no_node).first->second;
      if (reads_memory(each.op)) last = node;
      if (each.op == Op::Store) state.last_load = last;
    }
    int live = 0;
    for (Node node = 0; node < count_of(code_); ++node)
      states_[node].pressure = live += changes[node];
  }

  std::vector<Instruction> run(Size window) {
    for (Node head = 0; head < count_of(code_); ++head) {
      // A fetch goes with its first user, but stays ahead of the stores that follow it.
      if (is_fetch(head)) continue;
      while (!is_placed(head)) {
        const Node next = earliest(head, window);
        for (Node passed = head, growth = growth_of(next); passed < next; ++passed)
          states_[passed].pressure += growth;
        for (; fetched_ <= states_[next].last_load; ++fetched_) {
          if (is_load_of_data(fetched_) && !is_placed(fetched_)) place(fetched_);
        }
        place(next);
      }
    }
    return std::move(ordered_);
  }

 private:
  struct State {
    /// Each once.
    Nodes operands;
    /// The users that have yet to be placed.
    int waiting = 0;
    bool takes_register = false;
    /// The registers in use after it.
    int pressure = 0;
    /// For a store: the last load before it from the same memory.
    Node last_load = no_node;
    Node place = no_node;
    /// The cycle in which its result is there.
    double done = 0;
  };

  /// A core runs these far ahead by itself.
  [[nodiscard]] bool is_fetch(Node node) const {
    return code_[node].op == Op::Constant || reads_memory(code_[node].op);
  }
  [[nodiscard]] bool is_load_of_data(Node node) const {
    return reads_memory(code_[node].op) && !code_[node].address.is_in_table();
  }
  [[nodiscard]] bool is_placed(Node node) const { return states_[node].place != no_node; }

  [[nodiscard]] double start_of(Node node) const {
    double start = cycle_;
    for (const Node operand : states_[node].operands)
      start = std::max(start, states_[operand].done);
    return start;
  }

  /// How many more registers are in use after it than before.
  [[nodiscard]] int growth_of(Node node) const {
    int growth = states_[node].takes_register ? 1 : 0;
    for (const Node operand : states_[node].operands) {
      const State& state = states_[operand];
      if (state.takes_register)
        growth += (is_placed(operand) ? 0 : 1) - (state.waiting == 1 ? 1 : 0);
    }
    return growth;
  }

  [[nodiscard]] Node earliest(Node head, Size window) const {
    Node best = head;
    int peak = 0;
    for (Node node = head; node < count_of(code_) && window >= 0 && start_of(best) > cycle_;
         ++node) {
      peak = std::max(peak, states_[node].pressure);
      if (is_placed(node) || is_fetch(node)) continue;
      --window;
      const bool ready = states_[node].last_load < head &&
                         std::ranges::all_of(states_[node].operands, [&](Node operand) {
                           return is_placed(operand) || is_fetch(operand);
                         });
      if (ready && start_of(node) < start_of(best) &&
          (growth_of(node) <= 0 || peak + growth_of(node) <= room_))
        best = node;
    }
    return best;
  }

  void place(Node node) {
    for (const Node operand : states_[node].operands) {
      if (!is_placed(operand)) place(operand);
      --states_[operand].waiting;
    }
    Instruction instruction = code_[node];
    for (Node& operand : instruction.operands) {
      if (operand != no_node) operand = states_[operand].place;
    }
    if (!is_fetch(node)) {
      states_[node].done =
          start_of(node) +
          (moves_lanes(instruction.op) ? core_.shuffle_latency : core_.arithmetic_latency);
      cycle_ = start_of(node) + core_.cycles_per_instruction;
    }
    states_[node].place = static_cast<Node>(ordered_.size());
    ordered_.push_back(instruction);
  }

  const std::vector<Instruction>& code_;
  const Core& core_;
  int room_;
  std::vector<State> states_;
  std::vector<Instruction> ordered_;
  double cycle_ = 0;
  /// All loads of data before this one are placed.
  Node fetched_ = 0;
};

}  // namespace

BasicBlock interleave_chains(const BasicBlock& block, const std::vector<Pointer>& pointers,
                             Size window, const Target& target) {
  return {Interleaver(block, pointers, target).run(window), block.constants};
}

}  // namespace volute
