// From selected code to the statement tree.
#pragma once

#include "codegen/ir/function.hpp"
#include "codegen/ir/statement.hpp"

namespace volute::ir {

/// All of a function but a GPU's NAME_block.
Module module_of(const Function& function);

/// The __device__ function NAME_block, for code from to_block().
Section block_function_of(const Code& code, const std::string& name);

// The parts of those.

struct Tables {
  /// For each table of the code; 0 for one that is computed where it is used.
  std::vector<Expr> arrays{};
  /// Gives a status. There is none if the tables are constants.
  std::optional<Callee> fill{};
  /// As in Module.
  std::vector<std::pair<Expr, Expr>> uploads{};
  /// The transform for each computed diagonal.
  std::vector<Callee> diagonals{};
};

Tables add_tables(const Code& code, Section& section);

/// Adds a procedure for each different routine, and one that makes the transform of them. That
/// takes the arrays, then the two open spacings in reals, and then the scratch.
Callee add_transform(const Code& code, const Tables& tables, const std::string& name,
                     Procedure::Role role, Section& section);

/// Adds a kernel for each launch, and gives the statements that start them all. They are in terms
/// of the arrays, work(), batch() and stream().
Statements add_kernels(const Code& code, const Tables& tables, Section& section);

/// Adds a procedure that starts all launches for one transform, with the arguments of
/// add_transform() and then the stream. It gives a status.
Callee add_launches(const Code& code, const Tables& tables, Section& section);

/// Computes the diagonals, after place_scratch().
Statements compute_diagonals(const Code& code, const Tables& tables);

Module gpu_module_of(const Function& function);

inline Expr work() { return variable("work", pointer_to(ScalarType::Void)); }
inline Expr batch() { return variable("batch", {ScalarType::Count}); }

/// The aligned part of work() after the computed diagonals, and the definitions of all those.
inline Expr scratch_of(const Code& code) {
  return variable("scratch", pointer_to(code.target.precision));
}
Statements place_scratch(const Code& code);

inline std::vector<Expr> operator+(std::vector<Expr> list, const std::vector<Expr>& more) {
  list.insert(list.end(), more.begin(), more.end());
  return list;
}

}  // namespace volute::ir
