#include "search/cost/core.hpp"

#include <algorithm>

namespace volute {

double further_instructions(const Instruction& instruction, const Target& target) {
  if (!target.is_fixed_point()) return 0;
  if (instruction.op == Op::MultiplyComplex) return 11;
  if (target.isa->halving_adds || target.precision == Precision::Q15) return 0;
  return instruction.op == Op::Multiply                                        ? 7
         : instruction.saturates                                               ? 6
         : instruction.op == Op::HalfAdd || instruction.op == Op::HalfSubtract ? 3
                                                                               : 0;
}

// A value that was loaded and is used once goes straight into its user, and constants need no
// store.
double spills_of(const BasicBlock& block, int registers) {
  const std::vector<Instruction>& code = block.instructions;
  std::vector<std::vector<Node>> uses(code.size());  // the next is at the back
  for (auto node = static_cast<Node>(code.size()) - 1; node >= 0; --node) {
    for (const Node operand : code[node].operands) {
      if (operand != no_node && code[operand].op != Op::Constant) uses[operand].push_back(node);
    }
  }
  std::vector<Node> held;
  std::vector<bool> stored(code.size());
  double spills = 0;
  const auto hold = [&](Node node) {
    held.push_back(node);
    if (count_of(held) < registers) return;
    const auto last = std::ranges::max_element(
        held, [&](Node a, Node b) { return uses[a].back() < uses[b].back(); });
    if (!stored[*last]) spills += 1;
    stored[*last] = true;
    held.erase(last);
  };
  for (Node node = 0; node < count_of(code); ++node) {
    for (const Node operand : code[node].operands) {
      if (operand == no_node || uses[operand].empty()) continue;
      uses[operand].pop_back();
      const auto place = std::ranges::find(held, operand);
      if (place != held.end() && uses[operand].empty()) held.erase(place);
      if (place == held.end() && !uses[operand].empty()) hold(operand);
    }
    if (!uses[node].empty()) hold(node);
  }
  return spills;
}

double longest_chain(const BasicBlock& block) {
  std::vector<int> depths;
  for (const Instruction& instruction : block.instructions) {
    int depth = 0;
    for (const Node operand : instruction.operands)
      depth = std::max(depth, operand == no_node ? 0 : depths[operand] + 1);
    depths.push_back(depth);
  }
  return depths.empty() ? 0 : *std::ranges::max_element(depths);
}

double port_cycles(const BasicBlock& block, double spills, const Ports& ports) {
  double additions = 0, multiplications = 0, shuffles = 0, block_moves = 0;
  double loads = spills, stores = spills;
  for (const Instruction& instruction : block.instructions) {
    const Op op = instruction.op;
    if (op == Op::Constant || op == Op::LowHalf) continue;
    if (accesses_memory(op))
      ++(op == Op::Store ? stores : loads);
    else if (moves_lanes(op))
      ++(op == Op::Shuffle ? shuffles : block_moves);
    else
      ++(is_product(op) ? multiplications : additions);
  }
  const double arithmetic = additions + multiplications, moves = shuffles + block_moves;
  // About half of the loads are operands of other instructions.
  return std::max({(arithmetic + moves + loads / 2 + stores + 2) / ports.all,
                   (arithmetic + moves) / ports.computing, arithmetic / ports.arithmetic,
                   additions / ports.additions, multiplications / ports.multiplications,
                   moves / ports.shuffles, block_moves / ports.block_moves, loads / ports.loads,
                   stores / ports.stores});
}

double dependency_cycles(const BasicBlock& block, const Core& core) {
  constexpr int trips = 3;
  const std::vector<Instruction>& code = block.instructions;
  std::vector<double> done(code.size()), starts;
  double queued = 0, after_first = 0;
  for (int trip = 0; trip < trips; ++trip) {
    for (Node node = 0; node < count_of(code); ++node) {
      const Op op = code[node].op;
      if (op == Op::Constant || reads_memory(op)) continue;
      if (count_of(starts) >= core.queued_instructions)
        queued = std::max(queued, starts.end()[-core.queued_instructions]);
      double start = queued;
      for (const Node operand : code[node].operands)
        start = std::max(start, operand == no_node ? 0 : done[operand]);
      starts.push_back(start);
      done[node] = start + (moves_lanes(op) ? core.shuffle_latency : core.arithmetic_latency);
    }
    if (trip == 0) after_first = queued;
  }
  return (queued - after_first) / (trips - 1);
}

}  // namespace volute
