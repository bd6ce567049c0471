// A generated function as a whole: its code, its variants, and the pointers that it takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/ir/expr.hpp"
#include "codegen/simd/code.hpp"
#include "formula/spl/specification/specification.hpp"

namespace volute {

/// The code for one instruction set.
struct Variant {
  Code code;
  /// For NAME_many, on one thread. Each takes as many of the transforms as it can, in batches of
  /// its own size, and the last takes any. Nothing stands for the function's own code.
  std::vector<std::optional<Code>> many{};
};

/// Where the entry points that take no scratch get it.
enum class Scratch { None, Stack, Heap };

struct Function {
  /// A C identifier, and the stem of both file names.
  std::string name;
  Specification specification;
  /// The shell command that makes the files again.
  std::string command;
  /// In the order of all_isas(). If there are several, the first is scalar.
  std::vector<Variant> variants;
  /// For a GPU: the code of its __device__ function, if it has one.
  std::optional<Code> block{};
  /// Whether its header holds all of it.
  bool is_inline = false;
  /// Whether it only serves the rest of its file, which calls NAME_init and NAME_work.
  bool is_part = false;

  /// The first variant's code, for what they all have in common: the arrays and the target's
  /// precision and threads.
  [[nodiscard]] const Code& code() const { return variants.front().code; }
  [[nodiscard]] bool has_many() const { return !variants.front().many.empty(); }
  /// Whether any of it is for OpenMP.
  [[nodiscard]] bool is_threaded() const;
  [[nodiscard]] std::vector<const Code*> codes() const;
  [[nodiscard]] Size work_bytes() const;
  /// Of the variants that one build has.
  [[nodiscard]] Size table_bytes() const;
  /// The number of the one that pick_for_host() gives.
  [[nodiscard]] std::size_t variant_for_host() const;
  [[nodiscard]] bool computes_tables() const;
  [[nodiscard]] Scratch scratch() const;
  /// In fixed point: that of its noisiest code.
  [[nodiscard]] std::optional<RoundingError> rounding_error() const;
};

/// The most transforms that one call on a GPU takes.
Size most_batch(const Code& code);
/// A batch that fills some blocks of every launch and not the last, if the layout allows that.
Size ragged_batch(const Code& code);
/// The shared memory of its largest block, unless every GPU has as much.
std::optional<Size> unportable_shared_bytes(const Code& code);

/// One of the caller's pointers: `in`, `in_re`, `in1` or the like. Run-time diagonals are numbered,
/// so that no name of the user's meets one of a function's body.
ir::Expr array_of(const Code& code, BufferId side, Size array);

/// All of them, in the order of the parameters.
std::vector<ir::Expr> arrays_of(const Code& code);

/// The pointers to the computed diagonals, which are no parameters.
std::vector<ir::Expr> computed_arrays_of(const Code& code);

}  // namespace volute
