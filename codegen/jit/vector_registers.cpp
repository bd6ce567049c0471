#include "codegen/jit/vector_registers.hpp"

#include <algorithm>
#include <bit>

#include "codegen/simd/registers/liveness.hpp"
#include "formula/error.hpp"

namespace volute::jit {
namespace {

using Kind = VectorOperation::Kind;
using Memory = Encoding::Memory;

/// A bit for each register.
using Registers = std::uint64_t;

constexpr Registers bit(int reg) { return Registers{1} << reg; }
/// k1 to k7: k0 stands for no mask.
constexpr Registers mask_registers = Registers{0xFE} << first_mask_register;

constexpr Node unused = std::numeric_limits<Node>::max();

struct Value {
  /// Those that are still to come, the next last.
  Nodes users{};
  int reg = no_register;
  /// Where it can be read until its last use.
  std::optional<Home> home{};
  bool is_hoisted = false;

  [[nodiscard]] Node next_use() const { return users.empty() ? unused : users.back(); }
};

class Allocator {
 public:
  explicit Allocator(const Selection& selection)
      : nodes_(selection.nodes()),
        real_bytes_(selection.real_bytes()),
        values_(nodes_.size()),
        allowed_((bit(selection.target().isa->registers) - 1) | mask_registers),
        free_(allowed_) {
    Node next_store = unused;
    for (auto node = static_cast<Node>(nodes_.size()) - 1; node >= 0; --node) {
      const SelectedNode& each = nodes_[node];
      Value& value = values_[node];
      for (const Node operand : distinct_operands(node)) values_[operand].users.push_back(node);
      if (each.kind == Kind::Store) next_store = node;
      // Any store may reach what a load has read.
      if (each.kind == Kind::Load &&
          (each.home.is_constant() || value.users.empty() || value.users.front() <= next_store))
        value.home = each.home;
      if (!value.home) slot_bytes_ = std::max(slot_bytes_, each.bytes);
    }
    allocation_.steps.reserve(nodes_.size());
  }

  /// The constants with the most uses get the registers that no other value ever needs.
  void hoist(const std::function<bool(int)>& may_hoist) {
    std::vector<Node> constants;
    std::vector<int> changes(nodes_.size());
    for (Node node = 0; node < count_of(nodes_); ++node) {
      const Value& value = values_[node];
      if (value.users.empty()) continue;
      if (value.home && value.home->is_constant() && may_hoist(value.home->pointer)) {
        constants.push_back(node);
      } else if (!nodes_[node].is_mask) {
        ++changes[value.home ? value.next_use() - 1 : node];
        --changes[value.users.front()];
      }
    }
    int live = 0, most = 0;
    for (const int change : changes) most = std::max(most, live += change);
    std::ranges::stable_sort(constants, std::greater(),
                             [&](Node node) { return values_[node].users.size(); });
    for (const Node node : constants) {
      // One more is for a copy, or for a constant that stays in memory. Three operands and a
      // result must fit.
      const Registers bank = bank_of(node);
      if (std::popcount(bank) <= (nodes_[node].is_mask ? 1 : std::max(most + 1, 4))) continue;
      const int reg = static_cast<int>(std::bit_width(bank)) - 1;
      allowed_ &= ~bit(reg);
      free_ &= ~bit(reg);
      values_[node].reg = reg;
      values_[node].is_hoisted = true;
      allocation_.hoisted.push_back(load_of(node, nodes_[node].home, reg));
    }
  }

  Allocation run() {
    for (Node node = 0; node < count_of(nodes_); ++node) {
      const SelectedNode& each = nodes_[now_ = node];
      const auto operands = distinct_operands(node);
      for (const Node operand : operands) values_[operand].users.pop_back();
      locked_ = 0;
      for (const Node operand : operands) lock(values_[operand].reg);
      switch (each.kind) {
        case Kind::Load:
          if (!values_[node].home) hold(node, load(node, each.home));
          break;
        case Kind::Compute: compute(node); break;
        default:
          emit({{.kind = each.kind,
                 .bytes = each.home.bytes,
                 .sources = {operands.empty() ? no_register : fetch(operands[0])},
                 .spread = each.home.spread},
                each.home});
      }
      // Only now, because the operation may have read a slot that a spill before it would take.
      for (const Node operand : operands) retire_if_dead(operand);
      retire_if_dead(node);
    }
    allocation_.spill_bytes = Size{slots_.count()} * slot_bytes_;
    return std::move(allocation_);
  }

 private:
  [[nodiscard]] boost::container::static_vector<Node, 3> distinct_operands(Node node) const {
    boost::container::static_vector<Node, 3> all;
    for (const Node operand : nodes_[node].operands) {
      if (operand != no_node && std::ranges::find(all, operand) == all.end())
        all.push_back(operand);
    }
    return all;
  }

  [[nodiscard]] Registers bank_of(Node node) const {
    return allowed_ & (nodes_[node].is_mask ? mask_registers : ~mask_registers);
  }

  void emit(Step step) {
    step.operation.real_bytes = real_bytes_;
    allocation_.steps.push_back(step);
  }

  void lock(int reg) { locked_ |= reg == no_register ? 0 : bit(reg); }

  void hold(Node node, int reg) {
    holders_.at(values_[node].reg = reg) = node;
    free_ &= ~bit(reg);
  }

  void release(Node node) {
    Value& value = values_[node];
    if (value.reg != no_register && !value.is_hoisted)
      free_ |= bit(std::exchange(value.reg, no_register));
  }

  void retire_if_dead(Node node) {
    const Value& value = values_[node];
    if (!value.users.empty()) return;
    release(node);
    if (value.home && value.home->pointer == Home::spills)
      slots_.give_back(static_cast<int>(value.home->offset / slot_bytes_));
  }

  /// How far off the next use of a register's value is. One that is in memory already leaves for
  /// half the price.
  [[nodiscard]] Size distance_of(Node node) const {
    return (Size{values_[node].next_use()} - now_) * (values_[node].home ? 2 : 1);
  }

  [[nodiscard]] Node victim_among(Registers candidates) const {
    ensure(candidates != 0, "an instruction's operands fit the registers");
    Node victim = holders_.at(std::countr_zero(candidates));
    for (; candidates != 0; candidates &= candidates - 1) {
      const Node other = holders_.at(std::countr_zero(candidates));
      if (distance_of(other) > distance_of(victim)) victim = other;
    }
    return victim;
  }

  /// A register for a value, which no other holds any more.
  int take(Node node) {
    const Registers candidates = bank_of(node) & ~locked_;
    if ((candidates & free_) != 0) return std::countr_zero(candidates & free_);
    const Node victim = victim_among(candidates);
    Value& value = values_[victim];
    const int reg = value.reg, bytes = nodes_[victim].bytes;
    if (!value.home) {
      value.home = {Home::spills, Size{slots_.take()} * slot_bytes_, bytes};
      emit({{.kind = Kind::Store, .bytes = bytes, .sources = {reg}}, value.home});
    }
    release(victim);
    return reg;
  }

  [[nodiscard]] Step load_of(Node node, const Home& home, int reg) const {
    return {{.kind = Kind::Load,
             .real_bytes = real_bytes_,
             .bytes = home.spread == Spread::Broadcast ? nodes_[node].bytes : home.bytes,
             .result = reg,
             .spread = home.spread},
            home};
  }

  int load(Node node, const Home& home) {
    const int reg = take(node);
    emit(load_of(node, home, reg));
    return reg;
  }

  int fetch(Node node) {
    if (values_[node].reg == no_register) hold(node, load(node, values_[node].home.value()));
    lock(values_[node].reg);
    return values_[node].reg;
  }

  /// For a value in memory alone: whether it would still be in a register at its next use.
  [[nodiscard]] bool is_worth_keeping(Node node) const {
    if (values_[node].users.empty()) return false;
    const Registers candidates = bank_of(node) & ~locked_;
    return std::popcount(candidates & free_) > 1 ||
           ((candidates & ~free_) != 0 &&
            distance_of(node) < distance_of(victim_among(candidates & ~free_)));
  }

  [[nodiscard]] bool reads_in_memory(const Encoding& encoding, const SelectedNode& user) const {
    const Node last = user.operands.at(encoding.order.at(encoding.count() - 1));
    const Value& value = values_[last];
    if (encoding.memory == Memory::Never || value.reg != no_register) return false;
    for (int place = 0; place + 1 < encoding.count(); ++place) {
      if (user.operands.at(encoding.order.at(place)) == last) return false;
    }
    const Home& home = value.home.value();
    return (home.spread == Spread::Plain && home.bytes >= encoding.memory_bytes &&
            (home.is_aligned() || !encoding.needs_alignment)) ||
           (home.spread == Spread::Broadcast &&
            (encoding.broadcasts || encoding.memory_bytes == real_bytes_));
  }

  /// The instructions that an encoding takes besides itself, where a load counts twice.
  [[nodiscard]] int price_of(const Encoding& encoding, const SelectedNode& user) const {
    const bool in_memory = reads_in_memory(encoding, user);
    if (encoding.memory == Memory::Required && !in_memory) return std::numeric_limits<int>::max();
    const Value& first = values_[user.operands.at(encoding.order[0])];
    const bool copies = encoding.overwrites && first.reg != no_register &&
                        (first.is_hoisted || !first.users.empty());
    return (copies ? 1 : 0) + (in_memory ? 0 : 2);
  }

  void compute(Node node) {
    const SelectedNode& each = nodes_[node];
    const auto operands = distinct_operands(node);
    for (const Node operand : operands) {
      if (values_[operand].reg == no_register && is_worth_keeping(operand)) fetch(operand);
    }
    const Encoding& encoding = *std::ranges::min_element(
        each.encodings, {}, [&](const Encoding& one) { return price_of(one, each); });
    const auto operand_at = [&](int place) { return each.operands.at(encoding.order.at(place)); };
    Step step{{.kind = Kind::Compute, .bytes = each.bytes, .encoding = encoding}};
    VectorOperation& operation = step.operation;
    if (reads_in_memory(encoding, each)) {
      step.home = values_[operand_at(encoding.count() - 1)].home;
      operation.spread = step.home.value().spread;
    }
    boost::container::static_vector<Node, 3> passing;
    for (int place = 0; place < encoding.count() - (step.home ? 1 : 0); ++place) {
      const Value& value = values_[operand_at(place)];
      if (value.reg == no_register || value.users.empty()) passing.push_back(operand_at(place));
      operation.sources.at(place) = fetch(operand_at(place));
    }
    for (const Node operand : passing) release(operand);
    operation.result = result_for(node, operation);
    hold(node, operation.result);
    emit(step);
  }

  int result_for(Node node, const VectorOperation& operation) {
    const int first = operation.sources[0];
    if (!operation.encoding.overwrites) return locked_ = 0, take(node);
    if ((free_ & bit(first)) != 0) return first;
    locked_ &= ~bit(first);
    const int reg = take(node);
    if (reg != first)
      emit({{.kind = Kind::Copy, .bytes = operation.bytes, .result = reg, .sources = {first}}});
    return reg;
  }

  const std::vector<SelectedNode>& nodes_;
  int real_bytes_;
  std::vector<Value> values_;
  /// All but those of hoisted values; those that hold nothing; those of the current operands.
  Registers allowed_;
  Registers free_;
  Registers locked_ = 0;
  std::array<Node, std::numeric_limits<Registers>::digits> holders_{};
  Node now_ = 0;
  SlotPool slots_;
  int slot_bytes_ = 0;
  Allocation allocation_;
};

}  // namespace

Allocation allocate_vectors(const Selection& selection,
                            const std::function<bool(int pointer)>& may_hoist) {
  Allocator allocator(selection);
  allocator.hoist(may_hoist);
  return allocator.run();
}

}  // namespace volute::jit
