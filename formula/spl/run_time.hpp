// Diagonals whose entries the caller passes at run time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

constexpr Size max_run_time_diagonals = 16;

/// Each once, in the order in which the formula's text first names them.
std::vector<NamedDiagonal> run_time_diagonals(const Formula& formula);

/// The leaves Diag(A * real b[n]), each once and without conjugation.
std::vector<Formula> computed_diagonals(const Formula& formula);
/// A run-time diagonal without its conjugation.
Formula unconjugated(const Formula& diagonal);

/// Such as `real w[400]`.
std::string to_string(const NamedDiagonal& diagonal);

/// Throws BadInput, with this hint, if the formula has a run-time diagonal.
void require_constant(const Formula& formula,
                      const std::string& hint = "list its entries, as in Diag([1, 2, 3])");

/// The evaluator and all checks take the same pseudo-random entries for a name. Two formulas that
/// agree on those agree on all entries, but for a chance like that of a random input.
Real stand_in(const NamedDiagonal& diagonal, Size real);
Complex stand_in_value(const NamedDiagonal& diagonal, Size index);
std::vector<Complex> stand_ins(const NamedDiagonal& diagonal);
/// The reals of the stand-in are the inputs of sketch.h from this number on.
std::uint64_t stand_in_start(const NamedDiagonal& diagonal);

/// These keep the order of the run-time diagonals, which adjoint() and transpose() may reverse.
Formula adjoint_in_order(const Formula& formula);
Formula transpose_in_order(const Formula& matrix);

}  // namespace volute
