#include "codegen/jit/selection.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "codegen/simd/registers/liveness.hpp"

namespace volute::jit {
namespace {

using Kind = VectorOperation::Kind;

void write_bits(std::uint64_t bits, std::span<std::byte> bytes) {
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(std::exchange(bits, bits >> 8U));
}

/// Whether the store takes what the instruction has only moved down from the high half of its
/// first operand.
bool stores_high_half(const Instruction& store, const Instruction& move, const Target& target) {
  if (move.op == Op::HighHalf) return move.lanes == store.lanes;
  if (move.op != Op::Shuffle || move.lanes > target.block_lanes() ||
      2 * Size{store.lanes} != target.block_lanes())
    return false;
  if (move.shuffle == ShuffleKind::Select)
    return store.lanes == 1 ? move.immediate % 2 == 1 : move.immediate % 16 == 2 + 4 * 3;
  return move.shuffle == (store.lanes == 1 ? ShuffleKind::InterleaveHigh : ShuffleKind::HighHalves);
}

}  // namespace

void append_numbers(std::span<const double> values, ScalarType type,
                    std::vector<std::byte>& bytes) {
  const auto size = static_cast<std::size_t>(size_of(type));
  std::size_t end = bytes.size();
  bytes.resize(end + size * values.size());
  for (const double value : values)
    write_bits(type == ScalarType::F64   ? std::bit_cast<std::uint64_t>(value)
               : type == ScalarType::F32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                         : static_cast<std::uint64_t>(static_cast<Size>(value)),
               {&bytes[std::exchange(end, end + size)], size});
}

Selection::Selection(const BasicBlock& block, const Target& target, Select select)
    : block_(block), target_(target) {
  const std::vector<Instruction>& code = block.instructions;
  const std::vector<Nodes> users = users_in(block);
  std::vector<Node> selected(code.size(), no_node);
  std::vector<bool> is_high_half(code.size());
  nodes_.reserve(code.size());
  for (std::size_t i = 0; i < code.size(); ++i) {
    Instruction each = code[i];
    for (Node& operand : each.operands) operand = operand == no_node ? no_node : selected[operand];
    is_high_half[i] = users[i].size() == 1 && code[users[i][0]].op == Op::Store &&
                      !code[users[i][0]].converts() &&
                      stores_high_half(code[users[i][0]], each, target);
    if (each.op == Op::Constant) {
      selected[i] = reals(block.constants[each.immediate], bytes_for(each.lanes));
    } else if (each.converts()) {
      each.operands[0] = each.op == Op::Load ? access(each) : select(each, *this);
      selected[i] = each.op == Op::Load ? select(each, *this) : access(each);
    } else if (accesses_memory(each.op)) {
      selected[i] = access(each);
      if (each.op == Op::Store && is_high_half[code[i].operands[0]])
        nodes_.back().home.spread = Spread::HighHalf;
    } else {
      selected[i] =
          each.op == Op::LowHalf || is_high_half[i] ? each.operands[0] : select(each, *this);
    }
  }
  lay_out_pool();
}

int Selection::bytes_for(int lanes) const {
  return std::max(lanes, static_cast<int>(target_.block_lanes())) * real_bytes();
}

Node Selection::add(SelectedNode node) {
  nodes_.push_back(std::move(node));
  return static_cast<Node>(nodes_.size()) - 1;
}

Node Selection::access(const Instruction& instruction) {
  const Op op = instruction.op;
  const int size = instruction.stored == ScalarType::Void
                       ? real_bytes()
                       : static_cast<int>(bytes_of(instruction.stored));
  const Home home{
      instruction.address.pointer,
      instruction.address.offset * size + (op == Op::Prefetch ? instruction.immediate : 0),
      (op == Op::Broadcast ? 1 : instruction.lanes) * size,
      op == Op::Broadcast        ? Spread::Broadcast
      : op == Op::LoadDuplicated ? Spread::Duplicated
                                 : Spread::Plain};
  return add({op == Op::Store      ? Kind::Store
              : op == Op::Prefetch ? Kind::Prefetch
                                   : Kind::Load,
              instruction.converts() ? std::max(home.bytes, least_vector_bytes)
                                     : bytes_for(instruction.lanes),
              instruction.operands, home});
}

Node Selection::reals(const std::vector<double>& values, int bytes) {
  const bool uniform = values.size() == 1;
  const int lanes = uniform && target_.isa->broadcasting_operands ? 1 : bytes / real_bytes();
  std::vector<double> all = values;
  all.resize(lanes, uniform ? values[0] : 0);
  std::vector<std::byte> contents;
  append_numbers(all, target_.precision, contents);
  return constant(contents, bytes);
}

Node Selection::integers(const std::vector<Size>& values, int bytes_of_each, bool is_mask) {
  std::vector<std::byte> contents(values.size() * bytes_of_each);
  for (std::size_t i = 0; i < values.size(); ++i)
    write_bits(values[i], std::span(contents).subspan(i * bytes_of_each, bytes_of_each));
  return constant(contents, static_cast<int>(contents.size()), is_mask);
}

Node Selection::constant(const std::vector<std::byte>& contents, int bytes, bool is_mask) {
  const auto [known, is_new] = constants_.try_emplace({contents, bytes, is_mask});
  const auto stored = static_cast<int>(contents.size());
  if (is_new)
    known->second =
        add({.kind = Kind::Load,
             .bytes = bytes,
             .home = {Home::pool, 0, stored, stored < bytes ? Spread::Broadcast : Spread::Plain},
             .is_mask = is_mask});
  return known->second;
}

// The short ones come first, because an instruction reaches those with a short offset only nearby.
void Selection::lay_out_pool() {
  std::multimap<int, std::pair<const std::vector<std::byte>*, Node>> by_size;
  for (const auto& [key, node] : constants_)
    by_size.emplace(nodes_[node].home.bytes, std::pair(&std::get<0>(key), node));
  for (const auto& [bytes, constant] : by_size) {
    pool_.resize(nodes_[constant.second].home.offset = round_up(count_of(pool_), bytes));
    pool_.insert(pool_.end(), constant.first->begin(), constant.first->end());
  }
}

}  // namespace volute::jit
