// Brings the scale factors of a loop nest into vectors: as constants, or from a table.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "codegen/simd/shuffler.hpp"
#include "codegen/simd/tables.hpp"

namespace volute {

/// A table of scale factors in the making.
struct ScaleRow {
  Table table;
  /// The widest vector that has been put into it.
  Size width = 1;
};

/// Some factors in each of some lanes of a loop nest.
struct LaneFactors {
  /// Those of the first lane, then those of the next, and so on. If all lanes have the same, there
  /// are only those of one.
  std::vector<Scale> all;
  Size each_lane;
  Size lanes;

  [[nodiscard]] bool are_uniform() const { return count_of(all) == each_lane; }
  [[nodiscard]] bool are_real() const;
  [[nodiscard]] bool are_constant() const;
};

/// What a vector holds for each lane of the loop nest, of that lane's factors.
using Pattern = std::vector<Table::Cell>;

class FactorLoader {
 public:
  /// `rows` has the tables by the numbers that the scalings give.
  FactorLoader(const LoopNest& nest, std::map<int, ScaleRow>& rows, BlockBuilder& builder,
               Shuffler& shuffler);

  [[nodiscard]] const std::vector<Substitution>& lanes() const { return lanes_; }
  [[nodiscard]] LaneFactors in_lanes(std::initializer_list<Scale> factors) const {
    return in_lanes(factors, lanes_);
  }
  [[nodiscard]] static LaneFactors in_lanes(std::initializer_list<Scale> factors,
                                            std::span<const Substitution> lanes);

  /// A vector for each pattern.
  std::vector<Node> fetch(const LaneFactors& factors, const std::vector<Pattern>& patterns,
                          int table = 0);

  /// The real and the imaginary parts of a factor, each in all places of its lane.
  struct ComplexFactor {
    Node re;
    Node im;
    /// That of the imaginary parts.
    int sign = 1;
  };

  /// For pairs, from a table that has each part only once.
  ComplexFactor fetch_duplicated(const LaneFactors& factors, int table);

  /// From a table of this factor alone, in the order of its exponent and with the sign of a forward
  /// DFT. That depends on no vector width, so other code is likely to need the same.
  ComplexFactor fetch_shared(const Scale& factor);

 private:
  const LoopNest& nest_;
  std::map<int, ScaleRow>& rows_;
  BlockBuilder& builder_;
  Shuffler& shuffler_;
  std::vector<Substitution> lanes_;
};

}  // namespace volute
