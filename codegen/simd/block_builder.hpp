#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "codegen/simd/code.hpp"

namespace volute {

/// Builds straight-line code in which no instruction and no constant stands twice.
class BlockBuilder {
 public:
  explicit BlockBuilder(const Target& target) : target_(target) {}

  Node emit(const Instruction& instruction);
  Node emit(Op op, Size lanes, Node a, Node b = no_node, Node c = no_node) {
    return emit({op, static_cast<int>(lanes), {a, b, c}});
  }
  Node access(Op op, Size lanes, Address address, Node value = no_node,
              ScalarType stored = ScalarType::Void) {
    return emit({.op = op,
                 .lanes = static_cast<int>(lanes),
                 .operands = {value, no_node, no_node},
                 .address = address,
                 .stored = stored});
  }
  /// An access to lanes that lie so far from the address.
  Node scattered_access(Op op, Address address, const std::vector<int>& offsets,
                        Node value = no_node);
  /// One value for each lane, or one for all.
  Node constant(Size lanes, const std::vector<Real>& values);
  /// One for all lanes, as they hold it. It may be infinite or a negative zero.
  Node exact_constant(Size lanes, double value);
  /// A whole vector with these lanes of `a`, or from the number of lanes on, of `b`.
  Node permutation(Node a, Node b, const std::vector<int>& pattern);

  [[nodiscard]] Instruction operator[](Node node) const { return block_.instructions[node]; }
  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] const BasicBlock& block() const { return block_; }

 private:
  struct Hash {
    std::size_t operator()(const Instruction& instruction) const;
  };

  int number_of(const std::vector<double>& constant);

  Target target_;
  BasicBlock block_;
  std::unordered_map<Instruction, Node, Hash> nodes_;
  /// With the sign of the first, which tells the two zeros apart.
  std::map<std::pair<std::vector<double>, bool>, int> constants_;
};

}  // namespace volute
