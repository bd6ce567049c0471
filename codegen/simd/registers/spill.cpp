#include "codegen/simd/registers/spill.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "codegen/simd/registers/liveness.hpp"

namespace volute {
namespace {

/// The most that the live values of a routine may take.
constexpr Size most_live_bytes = Size{12} << 10;

/// What the live values of a routine have to fit.
struct Room {
  Size slots;
  bool are_registers = false;

  /// With Helium, a constant is in an ordinary register, or is loaded where it is used.
  [[nodiscard]] bool holds(const Instruction& instruction) const {
    return !are_registers || instruction.op != Op::Constant;
  }
  /// Whether the result cannot take the place of an operand.
  [[nodiscard]] bool needs_own_slot(const Instruction& instruction) const {
    return are_registers &&
           (instruction.op == Op::MultiplyComplex || instruction.op == Op::AddRotated ||
            instruction.op == Op::SubtractRotated);
  }
};

/// GCC takes several instructions for each spill of a vector of Helium, so there a loop keeps to
/// the registers, less one for the offsets of any gather.
Room room_for(const Routine& routine, const Target& target) {
  if (!target.isa->gathers || routine.loops.empty())
    return {most_live_bytes / slot_bytes(routine.body, target)};
  const bool gathers = std::ranges::any_of(routine.body.instructions, &Instruction::scattered);
  return {target.isa->registers - (gathers ? 1 : 0), true};
}

/// Belady's rule: the value whose next use is the furthest away goes to memory.
class Spiller {
 public:
  Spiller(const BasicBlock& block, int pointer, Room room, const Target& target)
      : old_(block.instructions),
        users_(users_in(block)),
        pointer_(pointer),
        lanes_(widest_lanes(block, target)),
        room_(room),
        places_(old_.size(), no_node),
        homes_(old_.size()) {}

  std::vector<Instruction> run() {
    for (Node node = 0; node < count_of(old_); ++node) {
      Instruction instruction = old_[node];
      for (Node& operand : instruction.operands) {
        if (operand != no_node) operand = fetch(operand);
      }
      if (room_.needs_own_slot(instruction)) free_a_slot();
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
    if (!users_[node].empty() && room_.holds(instruction)) {
      free_a_slot();
      live_.emplace(users_[node].back(), node);
    }
    places_[node] = static_cast<Node>(new_.size());
    new_.push_back(instruction);
  }

  void free_a_slot() {
    if (count_of(live_) < room_.slots) return;
    const Node node = live_.extract(std::prev(live_.end())).value().second;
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
  std::vector<Nodes> users_;
  int pointer_;
  Size lanes_;
  Room room_;
  /// For each old instruction: the new one that has its value now, and its slot in memory.
  std::vector<Node> places_;
  std::vector<std::optional<int>> homes_;
  /// The values that are not in memory alone, each after its next use.
  std::set<std::pair<Node, Node>> live_;
  SlotPool memory_;
  std::vector<Instruction> new_;
};

/// Appends a buffer to the scratch, with a copy for each thread.
void add_to_scratch(Size length, Program& program, const Target& target) {
  const Size others = program.threads - 1;
  Size pitch = 0;
  for (const Buffer& buffer : program.buffers)
    pitch = buffer.storage == Storage::Private ? buffer.pitch : pitch;
  const Size start = round_up(program.work_length - others * pitch, target.line());
  length = round_up(length, target.line());
  program.buffers.push_back({.length = length,
                             .domain = Domain::Real,
                             .type = target.precision,
                             .storage = others > 0 ? Storage::Private : Storage::Work,
                             .offset = start});
  for (Buffer& buffer : program.buffers) {
    if (buffer.storage == Storage::Private) buffer.pitch = pitch + length;
  }
  program.work_length = start + length + others * (pitch + length);
}

}  // namespace

void spill_to_scratch(Code& code) {
  const auto buffer = static_cast<BufferId>(code.program.buffers.size());
  Size length = 0;
  for (Routine& routine : code.routines) {
    const Room room = room_for(routine, code.target);
    if (count_of(routine.body.instructions) <= room.slots ||
        (!room.are_registers && assign_slots(routine.body).count <= room.slots))
      continue;
    Spiller spiller(routine.body, static_cast<int>(routine.pointers.size()), room, code.target);
    routine.body.instructions = spiller.run();
    if (spiller.length() == 0) continue;  // Constants are made again, and not stored.
    routine.pointers.push_back({.argument = static_cast<int>(routine.arguments.size()),
                                .memory = buffer,
                                .for_spills = true});
    routine.arguments.push_back({buffer, 0, true, false});
    length = std::max(length, spiller.length());
  }
  if (length > 0) add_to_scratch(length, code.program, code.target);
}

}  // namespace volute
