#pragma once

#include <map>
#include <string>
#include <vector>

#include "codegen/simd/codelet.hpp"
#include "codegen/simd/memory.hpp"
#include "codegen/simd/nonlinear/lanes.hpp"

namespace volute {

/// Collects iterations of loop nests into the body of one routine.
class RoutineBuilder {
 public:
  /// The routine's tables are added to those of the code.
  RoutineBuilder(Code& code, DagCache& dags)
      : code_(code),
        program_(code.program),
        dags_(dags),
        builder_(code.target),
        shuffler_(builder_) {}

  /// One iteration, in terms of the loop nest's variables.
  void add(const Stage& stage, const LoopNest& nest);
  /// The same for one thread of a GPU.
  void add_for_thread(const Stage& stage, const LoopNest& nest);
  /// Every iteration of every loop nest.
  void add_unrolled(const Stage& stage);

  /// `outer` and `loops` are those around the body.
  Routine finish(std::string label, const std::vector<Loop>& outer, const std::vector<Loop>& loops);

 private:
  [[nodiscard]] bool in_registers(BufferId id) const {
    return program_.buffers[id].storage == Storage::Registers;
  }
  /// That of the instructions that access a buffer.
  [[nodiscard]] ScalarType stored_type(BufferId id) const;
  /// Each vector through decoded() or encoded(), for the type of a buffer.
  std::vector<Node> converted(std::vector<Node> nodes, Lanes (*convert)(const Lanes&, ScalarType),
                              BufferId id, Size width);
  /// From the source of a stage, or else from the buffers of operands.
  std::vector<Node> load(const std::vector<Places>& vectors, std::optional<BufferId> source = {});
  [[nodiscard]] bool is_readable(BufferId id, Address first, Size length) const;
  std::vector<Places> places_of(const LoopNest& nest, const std::vector<Access>& accesses,
                                BufferId id, bool written);

  /// For an address in one of a buffer's arrays. Those that differ by a constant share a pointer.
  Address locate(BufferId id, Size array, const Index& address, bool written);
  /// The index, with what only a table can evaluate moved into a column of the index table.
  Index with_column(const Index& index);

  Code& code_;
  const Program& program_;
  DagCache& dags_;
  BlockBuilder builder_;
  Shuffler shuffler_;
  Routine routine_;
  /// The offset and the runs of each pointer, before columns stood in for their terms.
  std::vector<std::pair<Index, Index>> bases_;
  std::map<int, ScaleRow> scales_;
  Table indices_;
  Schedule schedule_;
  std::map<BufferId, RegisterFile> registers_;
};

}  // namespace volute
