// Instruction selection gives each loop nest of a program a routine: its body as vector
// instructions in their final order, the pointers that they go through, and the tables that they
// read.
#pragma once

#include <array>
#include <compare>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "machine/isa.hpp"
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
  Multiply,  ///< in fixed point, that of two fractions, rounded to nearest
  Negate,
  MultiplyAdd,              ///< a·b + c
  MultiplySubtract,         ///< a·b - c
  NegatedMultiplyAdd,       ///< -a·b + c
  NegatedMultiplySubtract,  ///< -a·b - c
  MultiplyAlternate,        ///< a·b - c in even lanes, and a·b + c in odd ones
  // On whole complex values, with the real parts in the even lanes.
  AddRotated,          ///< a + i·b
  SubtractRotated,     ///< a - i·b
  MultiplyAddRotated,  ///< i·a·b + c, for a real a
  MultiplyComplex,     ///< a·b, with one rounding for each part in fixed point
  // In fixed point: half of the result, rounded down.
  HalfAdd,
  HalfSubtract,
  HalfAddRotated,
  HalfSubtractRotated,
  Average,  ///< of two lanes without a sign, rounded up
  // For Maps and stored types.
  Divide,
  SquareRoot,
  Minimum,  ///< b is not NaN, and is the result if a is
  Maximum,
  And,     ///< of the bits, as are the next five
  AndNot,  ///< not a, and b
  Or,
  Xor,
  ShiftLeft,  ///< within each lane, by the immediate
  ShiftRight,
  Less,  ///< gives a mask, which only Select understands
  Equal,
  Select,   ///< b where the mask a holds, and else c
  Shuffle,  ///< within blocks
  Permute,  ///< any lanes of two whole vectors, or those within the blocks of one vector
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
constexpr bool moves_lanes(Op op) { return op >= Op::Shuffle; }
constexpr bool is_nonlinear(Op op) { return op >= Op::Divide && op <= Op::Select; }
constexpr bool is_fused(Op op) {
  return (op >= Op::MultiplyAdd && op <= Op::MultiplyAlternate) || op == Op::MultiplyAddRotated;
}
constexpr bool is_addition(Op op) {
  return op == Op::Add || op == Op::Subtract || op == Op::AddRotated || op == Op::SubtractRotated ||
         (op >= Op::HalfAdd && op <= Op::Average);
}
constexpr bool is_product(Op op) {
  return op == Op::Multiply || op == Op::MultiplyComplex || is_fused(op);
}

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
  /// For a load or a store that converts: the type of the elements; see nonlinear/stored.hpp. A
  /// store rounds to nearest, and gets no value beyond their range but 2^31.
  ScalarType stored = ScalarType::Void;
  /// In fixed point: whether a result beyond the range becomes its end. No other result is beyond.
  bool saturates = false;
  /// For a load or a store: whether the immediate is the number of a list, which says how far from
  /// the address each lane lies.
  bool scattered = false;

  [[nodiscard]] bool converts() const { return stored != ScalarType::Void && op != Op::Prefetch; }

  friend auto operator<=>(const Instruction&, const Instruction&) = default;
};

/// Straight-line code.
struct BasicBlock {
  std::vector<Instruction> instructions;
  /// A value for each lane, or one for all, as the target holds it; or a list of lanes or offsets.
  std::vector<std::vector<double>> constants;

  friend bool operator==(const BasicBlock&, const BasicBlock&) = default;
};

/// For an instruction that moves lanes: the operand and the lane that each lane of its result
/// takes.
std::vector<std::pair<int, Size>> lane_sources(const Instruction& instruction,
                                               const BasicBlock& block, const Target& target);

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
  /// Whether a GPU's threads compute each row where they use it, so that none is stored.
  bool computed = false;

  [[nodiscard]] bool holds_indices() const { return !indices.empty(); }
  [[nodiscard]] Size row_length() const { return count_of(cells) + count_of(indices); }
  [[nodiscard]] Size length() const;
  /// How far apart the rows start, and where an entry lies from the start of its row.
  [[nodiscard]] Size row_step() const;
  [[nodiscard]] Size place_in_row(Size entry) const;
};

/// The variable that stands for an entry of the current row of the index table, and back.
constexpr int column_variable(int column) { return -1 - column; }

/// Where a group of accesses starts. What a table lists is a column_variable() in these indices.
struct Pointer {
  int argument;
  Index offset;
  /// In an array with an open spacing: how many of those it lies further on.
  Index runs{};
  /// Pointers with the same number may reach the same reals.
  int memory = 0;
  /// Whether it is into a run-time diagonal, which nothing writes.
  bool into_diagonal = false;
  /// Whether it is to values that have no room on the stack, which a compiler must not keep there.
  bool for_spills = false;

  /// Whether the index table has a part in it.
  [[nodiscard]] bool is_listed() const;
};

struct Argument {
  BufferId buffer;
  /// Which of its side's arrays it is.
  Size array;
  bool written;
  /// Whether no routine has touched it since the outermost loop began its trip.
  bool cold = true;
};

/// One loop nest of a stage, or a whole unrolled group of stages.
struct Routine {
  std::string label;
  std::vector<Argument> arguments;
  /// The digits of the outer loops, and its own loops.
  std::vector<Loop> outer;
  std::vector<Loop> loops;
  std::vector<Pointer> pointers;
  BasicBlock body;
  /// The table behind each pointer below zero.
  std::map<int, int> scale_tables;
  std::optional<int> index_table;
  /// A GPU's thread moves its values itself, between these addresses and three arrays of registers.
  std::vector<Address> loads;
  std::vector<Address> stores;
  std::vector<Address> operands;
  /// The body's pointers to those arrays.
  static constexpr int inputs = 0, results = 1, entries = 2;
  /// How often one transform calls it.
  Size calls = 1;
  /// The part of its work that the busiest thread does.
  double load = 1;
  /// Whether its counts and strides are parameters, so that other sizes can call it too.
  bool shared = false;

  /// How often one transform runs the body.
  [[nodiscard]] Size executions() const;
  /// How far a trip of the innermost loop moves an address of the body.
  [[nodiscard]] Size step_of(int pointer, const std::vector<Table>& all_tables) const;
  [[nodiscard]] std::vector<int> tables() const;
};

struct Code;

/// A diagonal of row sums that is too large to list, and the code for its matrix.
struct Spectrum {
  Formula diagonal;
  std::shared_ptr<const Code> code;
};

/// The code for the A of Diag(A * b), from the buffer of the caller's array to that of the entries.
struct ComputedDiagonal {
  BufferId array;
  BufferId entries;
  std::shared_ptr<const Code> code;
};

struct Code {
  Target target;
  Program program;
  /// One for each loop nest or unrolled group of stages, in the order of the program.
  std::vector<Routine> routines;
  std::vector<Table> tables;
  /// What filling the tables at run time needs. The caller plans these; see tables.hpp.
  std::vector<Spectrum> spectra;
  /// It runs before the routines, with their scratch. The caller plans these too.
  std::vector<ComputedDiagonal> computed;

  [[nodiscard]] const ArrayMap& input() const {
    return program.buffers[Program::input].map.value();
  }
  [[nodiscard]] const ArrayMap& output() const {
    return program.buffers[Program::output].map.value();
  }
  /// The buffers of the run-time diagonals, in the order of the function's parameters.
  [[nodiscard]] std::vector<BufferId> diagonals() const;
  /// With room to align the start. On a GPU, for one transform.
  [[nodiscard]] Size work_bytes() const;
  [[nodiscard]] Size table_bytes() const;
  /// Whether the tables are filled at run time, because they are too large to be constants. That
  /// takes floating point, so it is never done for fixed point.
  [[nodiscard]] bool computes_tables() const {
    return table_bytes() > Size{256} << 10 && !target.is_fixed_point();
  }
};

/// The real operations of one call, where an instruction counts once for each lane in use. A
/// division and a square root count as multiplications.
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

/// A constant as the target holds it, which in fixed point is an integer. Throws BadInput if it is
/// too large for floating point.
double rounded(const Real& value, Precision precision);

}  // namespace volute
