// Moves the vectors of one iteration between memory and registers.
//
// A vector is given as the address of each of its lanes. All addresses of an iteration together
// fall into runs of consecutive ones, each run is cut into blocks, and the shuffler does the rest.
// So contiguous, interleaved, reversed, transposed and scattered accesses are one case. A store
// touches nothing that the iteration does not write; a load may take a whole block for parts of it.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "codegen/simd/shuffler.hpp"

namespace volute {

using Places = std::vector<Address>;

/// Whether so many reals from an address on may be read, even if they are not needed.
using Readable = std::function<bool(Address, Size)>;

/// A node for each vector, or no_node for one without places. `stored` is that of Instruction.
std::vector<Node> load_vectors(const std::vector<Places>& vectors, const Readable& readable,
                               ScalarType stored, BlockBuilder& builder, Shuffler& shuffler);

/// The same in reverse.
void store_vectors(const std::vector<Places>& vectors, const std::vector<Node>& nodes,
                   ScalarType stored, BlockBuilder& builder, Shuffler& shuffler);

/// Stands for the memory of a vector that lives in registers: a store is remembered, and a load is
/// shuffled together from what was stored.
class RegisterFile {
 public:
  std::vector<Node> load(const std::vector<Places>& vectors, Shuffler& shuffler) const;
  void store(const std::vector<Places>& vectors, const std::vector<Node>& nodes);

  /// Lets the stores since the last call take effect. Until then, loads see the older values.
  void commit();

 private:
  /// Overlapping steps store a value more than once, and any copy will do.
  using Copies = std::map<Size, std::vector<Element>>;

  Copies visible_;
  Copies pending_;
};

}  // namespace volute
