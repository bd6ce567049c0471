// Puts any lanes of any vectors together, from the shuffles that an instruction set describes.
//
// Nothing here knows a transposition or an interleaving. Each wanted vector is built by itself, but
// from intermediate vectors of one canonical form, which the block builder then finds again for its
// neighbours. The known shuffle networks come out of that sharing.
#pragma once

#include <compare>
#include <map>
#include <span>
#include <vector>

#include "codegen/simd/block_builder.hpp"

namespace volute {

struct Element {
  Node node;
  int lane;
  friend auto operator<=>(const Element&, const Element&) = default;
};

class Shuffler {
 public:
  explicit Shuffler(BlockBuilder& builder);

  /// A vector whose first lanes hold these elements.
  Node assemble(std::span<const Element> elements);

 private:
  /// One block of a vector.
  struct BlockOf {
    Node node;
    int block;
  };

  // For vectors of up to two blocks, and for the halves of wider ones.

  BlockOf assemble_block(std::span<const Element> elements);
  /// The elements' lanes count within a block, and the result has them in each of its blocks.
  Node within_blocks(const std::vector<Element>& elements, int lanes);
  /// The same for blocks of eight lanes, where one instruction permutes the blocks of one vector.
  Node within_long_blocks(std::vector<Element> elements, int lanes);
  /// The same in one instruction or none, if there is such a way. Elements without a node are free.
  std::optional<Node> in_one_step(const std::vector<Element>& elements, int lanes);

  [[nodiscard]] bool is_wide(Node node) const { return builder_[node].lanes > block_lanes_; }
  Node narrow(BlockOf part);
  Node join(BlockOf low, BlockOf high);

  // For whole vectors, where the instruction set permutes them.

  /// Takes the sources two at a time, until one permutation is left.
  Node across_blocks(std::vector<Element> elements);
  /// For elements from one or two sources. A shuffle within blocks serves if it can.
  Node permuted(std::vector<Element> elements);
  /// Two blocks of one vector and two of another, which needs no list of lanes and overwrites no
  /// source.
  std::optional<Node> whole_blocks(const std::vector<Element>& elements);
  Node widened(Node node);

  BlockBuilder& builder_;
  int block_lanes_;
  int whole_lanes_;
  std::vector<Shuffle> shuffles_;
  /// The shuffle for each pattern that has been asked for, with -1 for a free lane.
  std::map<std::vector<int>, const Shuffle*> found_;
};

}  // namespace volute
