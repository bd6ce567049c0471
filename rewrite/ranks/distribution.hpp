// A formula as the work of ranks that share no memory.
//
// Ranks are one more kind of loop. In I(n) ⊗ A they divide the n, and need nothing of one another.
// A ⊗ I(m) = L(nm, n) · (I(m) ⊗ A) · L(nm, m) has the same form between two stride permutations, of
// which only the part that crosses ranks is carried out: an all-to-all, after which another
// dimension is the divided one. So a distribution is a list of local steps with exchanges between
// them. It holds for any number of ranks, which only the running program knows.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formula/spl/formula.hpp"
#include "machine/isa.hpp"

namespace volute {

enum class Decomposition {
  Slab,    ///< One dimension is divided at a time.
  Pencil,  ///< Two are, among the rows and the columns of a grid of ranks.
};

constexpr std::string_view name_of(Decomposition decomposition) {
  return decomposition == Decomposition::Slab ? "slab" : "pencil";
}

/// What a user asks for. A transposed side has its first dimension whole.
struct Spreading {
  Decomposition decomposition = Decomposition::Slab;
  /// For whichever sides are spectra.
  bool transposed = false;
  bool in_transposed = false;
  bool out_transposed = false;

  friend bool operator==(const Spreading&, const Spreading&) = default;
};

/// Which ranks divide a dimension. For slabs, the grid has one column.
enum class Split { Rows, Columns, Whole };

struct DistributedArray {
  std::vector<Size> extents;
  std::vector<Split> splits;
  Domain domain;

  [[nodiscard]] Size values() const;
  friend bool operator==(const DistributedArray&, const DistributedArray&) = default;
};

/// A pass over each rank's part, a tile at a time.
struct LocalStep {
  /// The dimensions that it transforms: one, or the last two. All values along them form a line.
  Size first_axis;
  Size last_axis;
  /// Of a tile. Lines that end with the last dimension are its rows, and others its columns.
  Size lines;
  /// What it makes of a tile. Its run-time diagonals are tiles too.
  Formula kernel;
  /// The numbers of the arrays that it reads and writes, and then those of the kernel's diagonals.
  std::vector<Size> arrays;
};

/// An all-to-all between two arrays that differ in their splits alone.
struct Exchange {
  /// How many steps come before it.
  Size after;
  Size from;
  Size to;
};

struct Distribution {
  Decomposition decomposition;
  /// The largest extents on the way, for which the grid of pencils is chosen. So a real DFT, its
  /// inverse and their products all have one grid.
  std::vector<Size> points{};
  /// The first are the sides: the input, the output, and each of the diagonals.
  std::vector<DistributedArray> arrays;
  std::vector<NamedDiagonal> diagonals;
  std::vector<LocalStep> steps;
  /// There is at least one, so that the input has been read before the output is written.
  std::vector<Exchange> exchanges;

  [[nodiscard]] const DistributedArray& input() const { return arrays[0]; }
  [[nodiscard]] const DistributedArray& output() const { return arrays[1]; }
  [[nodiscard]] Size dimensions() const { return count_of(input().extents); }
  [[nodiscard]] Size sides() const { return 2 + count_of(diagonals); }
  /// How many lines all ranks together have in a step.
  [[nodiscard]] Size lines_of(const LocalStep& step) const;
};

/// Throws BadInput, with the reason, for a formula that cannot be distributed so.
Distribution distribute(const Formula& formula, const Spreading& spreading, Precision precision);

inline bool is_transposed(const DistributedArray& array) { return array.splits[0] == Split::Whole; }

/// Such as `64/P by 64 by 33 complex values`. A grid has R rows and C columns.
std::string to_string(const DistributedArray& array, Decomposition decomposition);
/// A line for each step and each exchange.
std::string to_string(const Distribution& distribution);

}  // namespace volute
