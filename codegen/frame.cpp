#include "codegen/frame.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

namespace volute {
namespace {

/// The most that the live values of a routine may take.
constexpr Size most_live_bytes = Size{12} << 10;
/// The same for those that a compiler can compute before a loop.
constexpr Size most_invariant_bytes = Size{4} << 10;

/// For each instruction, the places of those that use it, the last first.
std::vector<std::vector<Node>> users_in(const Block& block) {
  std::vector<std::vector<Node>> users(block.instructions.size());
  for (auto node = static_cast<Node>(users.size()) - 1; node >= 0; --node) {
    for (const Node operand : block.instructions[node].operands) {
      if (operand != no_node && (users[operand].empty() || users[operand].back() != node))
        users[operand].push_back(node);
    }
  }
  return users;
}

/// Numbers from 0 on, of which those that come back are used again.
class SlotPool {
 public:
  int take() {
    if (free_.empty()) return count_++;
    const int slot = free_.back();
    free_.pop_back();
    return slot;
  }
  void give_back(int slot) { free_.push_back(slot); }
  [[nodiscard]] int count() const { return count_; }

 private:
  std::vector<int> free_;
  int count_ = 0;
};

Size slot_bytes(const Block& block, const Target& target) {
  return widest_lanes(block, target) * bytes_of(target.precision);
}

/// The constants, the lists of permutations, and what is loaded from rows that the innermost loop
/// does not change. A routine without loops may be inlined into one.
Size invariant_bytes(const Routine& routine, const Code& code) {
  const auto is_invariant = [&](const Instruction& instruction) {
    if (!reads_memory(instruction.op) || !instruction.address.is_in_table()) return false;
    const Table& table = code.tables[routine.scale_tables.at(instruction.address.pointer)];
    return routine.loops.empty() || table.loops.empty() ||
           table.loops.back().variable != routine.loops.back().variable;
  };
  const Block& body = routine.body;
  return (count_of(body.constants) +
          std::count_if(body.instructions.begin(), body.instructions.end(), is_invariant)) *
         slot_bytes(body, code.target);
}

/// Belady's rule: the value whose next use is the furthest away goes to memory.
class Spiller {
 public:
  Spiller(const Block& block, int pointer, const Target& target)
      : old_(block.instructions),
        users_(users_in(block)),
        pointer_(pointer),
        lanes_(widest_lanes(block, target)),
        room_(most_live_bytes / slot_bytes(block, target)),
        places_(old_.size(), no_node),
        homes_(old_.size()) {}

  std::vector<Instruction> run() {
    for (Node node = 0; node < count_of(old_); ++node) {
      Instruction instruction = old_[node];
      for (Node& operand : instruction.operands) {
        if (operand != no_node) operand = fetch(operand);
      }
      for (const Node operand : old_[node].operands) {
        if (operand != no_node) use(operand, node);
      }
      append(node, instruction);
    }
    return std::move(new_);
  }

  /// The reals of memory that it has taken.
  [[nodiscard]] Size length() const { return memory_.count() * lanes_; }

 private:
  [[nodiscard]] Address home_of(Node node) const {
    return {pointer_, homes_[node].value() * lanes_};
  }

  void append(Node node, const Instruction& instruction) {
    if (!users_[node].empty()) {
      if (count_of(live_) == room_) evict(live_.extract(std::prev(live_.end())).value().second);
      live_.emplace(users_[node].back(), node);
    }
    places_[node] = static_cast<Node>(new_.size());
    new_.push_back(instruction);
  }

  void evict(Node node) {
    if (old_[node].op != Op::Constant && !homes_[node]) {
      homes_[node] = memory_.take();
      new_.push_back(
          {Op::Store, old_[node].lanes, {places_[node], no_node, no_node}, home_of(node)});
    }
    places_[node] = no_node;
  }

  Node fetch(Node node) {
    if (places_[node] != no_node) return places_[node];
    append(node,
           old_[node].op == Op::Constant
               ? old_[node]
               : Instruction{.op = Op::Load, .lanes = old_[node].lanes, .address = home_of(node)});
    return places_[node];
  }

  void use(Node node, Node user) {
    if (live_.erase({user, node}) == 0) return;
    users_[node].pop_back();
    if (!users_[node].empty()) {
      live_.emplace(users_[node].back(), node);
    } else if (const std::optional<int> home = homes_[node]) {
      memory_.give_back(*home);
    }
  }

  const std::vector<Instruction>& old_;
  std::vector<std::vector<Node>> users_;
  int pointer_;
  Size lanes_;
  Size room_;
  /// For each old instruction: the new one that has its value now, and its slot in memory.
  std::vector<Node> places_;
  std::vector<std::optional<int>> homes_;
  /// The values that are not in memory alone, each after its next use.
  std::set<std::pair<Node, Node>> live_;
  SlotPool memory_;
  std::vector<Instruction> new_;
};

/// Appends a vector to the scratch, with a copy for each thread.
void add_to_scratch(Size length, Code& code) {
  const Size line = code.target.line(), others = code.threads - 1;
  const Size start = round_up(code.work_length - others * code.private_length, line);
  length = round_up(length, line);
  code.vectors.push_back({.length = length,
                          .domain = Domain::Real,
                          .storage = others > 0 ? Storage::Private : Storage::Work,
                          .offset = start});
  if (others > 0) code.private_length += length;
  code.work_length = start + length + others * code.private_length;
}

}  // namespace

Slots assign_slots(const Block& block) {
  std::vector<std::vector<Node>> users = users_in(block);
  std::vector<int> slots(users.size());
  SlotPool pool;
  for (Node node = 0; node < count_of(users); ++node) {
    const Instruction& instruction = block.instructions[node];
    for (const Node operand : instruction.operands) {
      if (operand == no_node || users[operand].empty() || users[operand].front() != node) continue;
      users[operand].clear();
      pool.give_back(slots[operand]);
    }
    if (has_result(instruction.op)) slots[node] = pool.take();
  }
  return {std::move(slots), pool.count()};
}

Size widest_lanes(const Block& block, const Target& target) {
  Size lanes = target.block_lanes();
  for (const Instruction& instruction : block.instructions)
    lanes = std::max<Size>(lanes, instruction.lanes);
  return lanes;
}

std::vector<bool> pinned_values(const Block& block) {
  const std::vector<std::vector<Node>> users = users_in(block);
  std::vector<bool> pinned(users.size());
  for (std::size_t i = 0; i < users.size(); ++i) {
    const Op op = block.instructions[i].op;
    const bool folds = users[i].size() == 1 &&
                       (reads_memory(op) || (op == Op::HighHalf &&
                                             block.instructions[users[i].front()].op == Op::Store));
    pinned[i] = has_result(op) && op != Op::Constant && op != Op::LowHalf && !folds;
  }
  return pinned;
}

bool needs_frame(const Block& block, const Target& target) {
  return assign_slots(block).count > target.isa->registers;
}

bool stands_apart(const Routine& routine, const Code& code) {
  return invariant_bytes(routine, code) > most_invariant_bytes;
}

Size frame_bytes(const Code& code) {
  // A pointer may come with a stride.
  constexpr Size pointer_bytes = 16;
  Size most = 0;
  for (const Routine& routine : code.routines) {
    const Size live = assign_slots(routine.body).count * slot_bytes(routine.body, code.target),
               invariant = stands_apart(routine, code) ? 0 : invariant_bytes(routine, code);
    // Compilers do not pack their spills tightly, and may keep a constant with both signs.
    most =
        std::max(most, live * 3 / 2 + 2 * invariant + pointer_bytes * count_of(routine.pointers));
  }
  for (const Spectrum& spectrum : code.spectra) most = std::max(most, frame_bytes(*spectrum.code));
  return most;
}

void spill_to_scratch(Code& code) {
  const auto vector = static_cast<VectorId>(code.vectors.size());
  Size length = 0;
  for (Routine& routine : code.routines) {
    const Size room = most_live_bytes / slot_bytes(routine.body, code.target);
    if (count_of(routine.body.instructions) <= room || assign_slots(routine.body).count <= room)
      continue;
    Spiller spiller(routine.body, static_cast<int>(routine.pointers.size()), code.target);
    routine.body.instructions = spiller.run();
    routine.pointers.push_back({.argument = static_cast<int>(routine.arguments.size()),
                                .memory = vector,
                                .for_spills = true});
    routine.arguments.push_back({vector, 0, true, false});
    length = std::max(length, spiller.length());
  }
  if (length > 0) add_to_scratch(length, code);
}

}  // namespace volute
