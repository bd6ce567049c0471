// A codelet's instructions, each with the encodings that an architecture has for it.
#pragma once

#include <boost/container/static_vector.hpp>
#include <limits>
#include <map>
#include <span>

#include "codegen/jit/operations.hpp"
#include "codegen/simd/code.hpp"

namespace volute::jit {

/// Where a value lies in memory.
struct Home {
  /// Beside the codelet's own pointers.
  static constexpr int pool = std::numeric_limits<int>::min(), spills = pool + 1;

  int pointer = 0;
  /// Both in bytes.
  Size offset = 0;
  int bytes = 0;
  Spread spread = Spread::Plain;

  [[nodiscard]] bool is_aligned() const { return pointer == pool || pointer == spills; }
  /// Whether nothing ever writes there.
  [[nodiscard]] bool is_constant() const { return pointer < 0 && pointer != spills; }
};

using Encodings = boost::container::static_vector<Encoding, 6>;

/// Those of the narrowest vector register of any architecture.
constexpr int least_vector_bytes = 16;

struct SelectedNode {
  VectorOperation::Kind kind;
  /// The part of its register that it computes or fills.
  int bytes = 0;
  std::array<Node, 3> operands{no_node, no_node, no_node};
  Home home{};
  /// All of these give the same.
  Encodings encodings{};
  bool is_mask = false;
};

class Selection {
 public:
  /// Adds the nodes for an instruction that computes or moves lanes, and gives the last of them.
  /// The instruction's operands are nodes of the selection. For a load or a store that converts, it
  /// adds the conversion of the first operand: from the elements as memory has them, or to those.
  using Select = Node (*)(const Instruction&, Selection&);

  Selection(const BasicBlock& block, const Target& target, Select select);

  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] int real_bytes() const { return static_cast<int>(bytes_of(target_.precision)); }
  /// Those of the register that holds so many lanes.
  [[nodiscard]] int bytes_for(int lanes) const;
  /// The lanes that a permutation takes.
  [[nodiscard]] const std::vector<double>& lanes_of(const Instruction& permutation) const {
    return block_.constants[permutation.immediate];
  }

  Node add(SelectedNode node);
  /// A vector of so many bytes: with one value in all lanes, or with these and then zeros.
  Node reals(const std::vector<double>& values, int bytes);
  /// A vector, or with `is_mask` a mask, that holds these integers of so many bytes each.
  Node integers(const std::vector<Size>& values, int bytes_of_each, bool is_mask = false);

  [[nodiscard]] const std::vector<SelectedNode>& nodes() const { return nodes_; }
  /// The constants, to which Home::pool points.
  [[nodiscard]] const std::vector<std::byte>& pool() const { return pool_; }

 private:
  Node constant(const std::vector<std::byte>& contents, int bytes, bool is_mask = false);
  Node access(const Instruction& instruction);
  void lay_out_pool();

  const BasicBlock& block_;
  Target target_;
  std::vector<SelectedNode> nodes_;
  /// By their contents, the bytes of their registers, and whether those are masks.
  std::map<std::tuple<std::vector<std::byte>, int, bool>, Node> constants_;
  std::vector<std::byte> pool_;
};

/// The bytes of a value in memory, where a word is what the system decides.
inline Size size_of(ScalarType type) { return bytes_of(type) > 0 ? bytes_of(type) : word_bytes; }

/// Appends numbers as memory holds them, on the little-endian architectures that there are.
void append_numbers(std::span<const double> values, ScalarType type, std::vector<std::byte>& bytes);

}  // namespace volute::jit
