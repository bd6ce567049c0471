// The last representation: routines of scheduled vector instructions, their tables, and the calls
// that make a transform of them. Everything is decided here; the emitters only print.
#pragma once

#include <array>
#include <compare>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "machine/isa.hpp"
#include "rewrite/sigma/grid.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

enum class Op {
  Constant,
  Load,
  Broadcast,       ///< one real into all lanes
  LoadDuplicated,  ///< the reals at 0, 0, 2, 2, …
  Prefetch,
  Store,
  Add,
  Subtract,
  Multiply,
  Negate,
  MultiplyAdd,              ///< a·b + c
  MultiplySubtract,         ///< a·b - c
  NegatedMultiplyAdd,       ///< -a·b + c
  NegatedMultiplySubtract,  ///< -a·b - c
  MultiplyAlternate,        ///< a·b - c in even lanes, and a·b + c in odd ones
  Shuffle,                  ///< within blocks
  Permute,                  ///< any lanes of two whole vectors
  LowHalf,
  HighHalf,
  JoinHalves,
  SelectBlocks,  ///< any blocks of one vector in the low half, and of another in the high half
};

constexpr bool reads_memory(Op op) {
  return op == Op::Load || op == Op::Broadcast || op == Op::LoadDuplicated;
}
constexpr bool has_result(Op op) { return op != Op::Store && op != Op::Prefetch; }
constexpr bool accesses_memory(Op op) { return reads_memory(op) || !has_result(op); }
constexpr bool is_fused(Op op) { return op >= Op::MultiplyAdd && op <= Op::MultiplyAlternate; }

/// The place of an instruction in its block, which also names its result.
using Node = int;
constexpr Node no_node = -1;

struct Address {
  /// One of the routine's pointers, or below zero the current row of one of its scale tables.
  int pointer = 0;
  Size offset = 0;

  static constexpr int table(int number) { return -1 - number; }
  [[nodiscard]] bool is_in_table() const { return pointer < 0; }
  friend auto operator<=>(const Address&, const Address&) = default;
};

struct Instruction {
  Op op;
  /// The lanes in use. Fewer than a block's are the first ones of a block.
  int lanes;
  std::array<Node, 3> operands{no_node, no_node, no_node};
  Address address{};
  /// The number of a constant or of a permutation's list of lanes, the bits that select lanes or
  /// blocks, or how many bytes a prefetch looks ahead of its address.
  int immediate = 0;
  ShuffleKind shuffle = ShuffleKind::Select;

  friend auto operator<=>(const Instruction&, const Instruction&) = default;
};

/// Straight-line code.
struct BasicBlock {
  std::vector<Instruction> instructions;
  /// A value for each lane, or one for all, rounded to the target's precision; or a permutation.
  std::vector<std::vector<double>> constants;
};

/// A row for each iteration of some loops, in the order of use.
struct Table {
  /// One real of a row.
  struct Cell {
    enum class Part { Unused, Re, Im, MinusIm };
    Part part = Part::Unused;
    int scale = 0;
    friend bool operator==(const Cell&, const Cell&) = default;
  };

  /// Only those that the rows depend on.
  std::vector<Loop> loops;
  /// A table holds either scale factors, laid out as cells, or indices.
  std::vector<Scale> scales;
  std::vector<Cell> cells;
  std::vector<Index> indices;
  /// Unused reals after the last row, which a duplicating load reaches.
  Size slack = 0;
  /// Whether it is stored by columns, each of one index or of two cells, so that neighbouring
  /// threads of a GPU read neighbouring entries.
  bool by_columns = false;

  [[nodiscard]] bool holds_indices() const { return !indices.empty(); }
  [[nodiscard]] Size row_length() const { return count_of(cells) + count_of(indices); }
  [[nodiscard]] Size length() const;
  /// How far apart the rows start, and where an entry lies from the start of its row.
  [[nodiscard]] Size row_step() const;
  [[nodiscard]] Size place_in_row(Size entry) const;
};

/// Where a group of accesses starts: in an argument, at an affine offset, and perhaps further on by
/// an entry of the index table.
struct Pointer {
  int argument;
  Index offset;
  std::optional<int> column;
  /// What that entry is multiplied by.
  Size column_stride = 1;
  /// Pointers with the same number may reach the same reals.
  int memory = 0;
  /// Whether it is into a run-time diagonal, which nothing writes.
  bool into_diagonal = false;
  /// Whether it is to values that have no room on the stack, which a compiler must not keep there.
  bool for_spills = false;
};

struct Argument {
  BufferId buffer;
  /// 1 for the imaginary parts of a split side.
  Size array;
  bool written;
  /// Whether no routine has touched it since the outermost loop began its trip.
  bool cold = true;
};

/// One loop nest of a stage, or a whole unrolled group of stages.
struct Routine {
  std::string label;
  std::vector<Argument> arguments;
  std::vector<Loop> loops;
  std::vector<Pointer> pointers;
  BasicBlock body;
  /// The table behind each pointer below zero.
  std::map<int, int> scale_tables;
  std::optional<int> index_table;
  /// On a GPU: the scale factors, if they are computed where they are used and have no table.
  std::optional<Table> roots;
  /// The variable of the outermost repetition, if the tables depend on it.
  std::optional<Variable> tile;
  std::optional<ThreadPartition> partition;
  /// How often one transform calls it.
  Size calls = 1;
  /// The part of its work that the busiest thread does.
  double load = 1;

  /// How often one transform runs the body.
  [[nodiscard]] Size executions() const;
  [[nodiscard]] std::vector<int> tables() const;
  /// For a GPU.
  [[nodiscard]] bool reads_diagonals() const {
    return !pointers.empty() && pointers.back().into_diagonal;
  }
};

struct Statement;

struct Repetition {
  Size count;
  /// The buffers that are arguments, and where each starts in the trip that the variable 0 counts.
  std::vector<std::pair<BufferId, Index>> advances;
  std::optional<ThreadPartition> partition;
  std::vector<Statement> body;
};

/// In each round all threads run their shares of the body, and then wait for one another. What has
/// no partition falls to the first thread, in the first round.
struct Phase {
  int rounds;
  std::vector<Statement> body;
};

struct Statement {
  /// A call names its routine by number.
  std::variant<int, Repetition, Phase> value;
};

struct Code;

/// A diagonal of row sums that is too large to list, and the code for its matrix.
struct Spectrum {
  Formula diagonal;
  std::shared_ptr<const Code> code;
};

struct Code {
  Target target;
  std::vector<Buffer> buffers;
  /// As in Program.
  Size threads = 1;
  Size work_length = 0;
  Size private_length = 0;
  std::vector<Routine> routines;
  std::vector<Table> tables;
  std::vector<Statement> statements;
  /// For a GPU, in place of the statements. There is a routine for each task, in their order, with
  /// a pointer for each load, then for each store, and then for each real of a run-time diagonal.
  /// Its body reads the codelet's inputs through pointer 0, writes its outputs through 1, and reads
  /// those reals through 2.
  std::optional<Grid> grid;
  /// What filling the tables at run time needs. The caller plans these; see tables.hpp.
  std::vector<Spectrum> spectra;

  [[nodiscard]] const ArrayMap& input() const { return buffers[Program::input].map.value(); }
  [[nodiscard]] const ArrayMap& output() const { return buffers[Program::output].map.value(); }
  /// The buffers of the run-time diagonals, in the order of the function's parameters.
  [[nodiscard]] std::vector<BufferId> diagonals() const;
  /// With room to align the start. On a GPU, for one transform.
  [[nodiscard]] Size work_bytes() const;
  [[nodiscard]] Size table_bytes() const;
  /// Whether the tables are filled at run time, because they are too large to be constants.
  [[nodiscard]] bool computes_tables() const { return table_bytes() > Size{256} << 10; }
};

/// The real operations of one call, where an instruction counts once for each lane in use.
struct OperationCount {
  Size add = 0;
  Size mul = 0;
  Size fma = 0;
  /// How many of total() are in instructions on more than one lane.
  Size in_vectors = 0;

  [[nodiscard]] Size total() const { return add + mul + 2 * fma; }
};

OperationCount count_operations(const Code& code);

/// How often the threads wait for one another in one call.
Size count_barriers(const Code& code);

/// About how many bytes the compiled code and its tables take.
Size estimate_bytes(const Code& code);

/// A hash of all that the running code depends on. Code with the same one runs alike.
std::size_t fingerprint_of(const Code& code);

/// A constant as the target holds it. Throws BadInput if it is too large for that.
double rounded(const Real& value, Precision precision);

}  // namespace volute
