#include "codegen/simd/block_builder.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace volute {

std::size_t BlockBuilder::Hash::operator()(const Instruction& instruction) const {
  const auto& [op, lanes, operands, address, immediate, shuffle, stored, saturates, scattered] =
      instruction;
  auto hash = static_cast<std::size_t>(address.offset);
  for (const int field :
       {static_cast<int>(op), operands[0], operands[1], operands[2], address.pointer, immediate})
    hash = hash * 1000003 + field;
  return hash;
}

Node BlockBuilder::emit(const Instruction& instruction) {
  const auto [place, is_new] =
      nodes_.try_emplace(instruction, static_cast<Node>(block_.instructions.size()));
  if (is_new) block_.instructions.push_back(instruction);
  return place->second;
}

Node BlockBuilder::constant(Size lanes, const std::vector<Real>& values) {
  std::vector<double> held(values.size());
  std::ranges::transform(values, held.begin(),
                         [&](Real value) { return rounded(value, target_.precision); });
  if (std::ranges::adjacent_find(held, std::not_equal_to<>()) == held.end()) held.resize(1);
  return emit({.op = Op::Constant, .lanes = static_cast<int>(lanes), .immediate = number_of(held)});
}

Node BlockBuilder::exact_constant(Size lanes, double value) {
  const double held = target_.precision == Precision::F32 ? static_cast<float>(value) : value;
  return emit(
      {.op = Op::Constant, .lanes = static_cast<int>(lanes), .immediate = number_of({held})});
}

Node BlockBuilder::permutation(Node a, Node b, const std::vector<int>& pattern) {
  return emit({.op = Op::Permute,
               .lanes = static_cast<int>(pattern.size()),
               .operands = {a, b, no_node},
               .immediate = number_of({pattern.begin(), pattern.end()})});
}

Node BlockBuilder::scattered_access(Op op, Address address, const std::vector<int>& offsets,
                                    Node value) {
  return emit({.op = op,
               .lanes = static_cast<int>(offsets.size()),
               .operands = {value, no_node, no_node},
               .address = address,
               .immediate = number_of({offsets.begin(), offsets.end()}),
               .scattered = true});
}

int BlockBuilder::number_of(const std::vector<double>& constant) {
  const auto [place, is_new] = constants_.try_emplace({constant, std::signbit(constant.front())},
                                                      static_cast<int>(block_.constants.size()));
  if (is_new) block_.constants.push_back(constant);
  return place->second;
}

}  // namespace volute
