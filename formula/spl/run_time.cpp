#include "formula/spl/run_time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formula/error.hpp"
#include "formula/reference/sketch.h"
#include "formula/spl/constructors.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

void collect_diagonals(const Formula& f, std::vector<NamedDiagonal>& all) {
  if (f.shape().constant) return;
  for (const Formula& operand : f.operands()) collect_diagonals(operand, all);
  const auto* node = f.as<spl::RunTimeDiagonal>();
  if (node != nullptr && std::ranges::find(all, node->entries) == all.end())
    all.push_back(node->entries);
}

void collect_computed(const Formula& f, std::map<std::string, Formula>& all) {
  if (f.shape().constant) return;
  for (const Formula& operand : f.operands()) collect_computed(operand, all);
  if (const auto* node = f.as<spl::RunTimeDiagonal>(); node != nullptr && node->through)
    all.emplace(key_of(unconjugated(f)), unconjugated(f));
}

/// The conjugate of a matrix, with every factor where it was.
Formula conjugate_entries(const Formula& matrix) {
  if (matrix.linearity() == Linearity::RealMatrix) return matrix;
  std::vector<Formula> operands = matrix.operands();
  if (operands.empty()) return adjoint(transpose(matrix));
  for (Formula& operand : operands) operand = conjugate_entries(operand);
  if (const auto* node = matrix.as<spl::Scaled>())
    return scaled(conjugate(node->factor), operands[0]);
  return matrix.is<spl::Adjoint>() ? deferred_adjoint(operands[0])
                                   : with_operands(matrix, operands);
}

}  // namespace

std::vector<NamedDiagonal> run_time_diagonals(const Formula& formula) {
  std::vector<NamedDiagonal> all;
  collect_diagonals(formula, all);
  return all;
}

std::vector<Formula> computed_diagonals(const Formula& formula) {
  std::map<std::string, Formula> by_key;
  collect_computed(formula, by_key);
  std::vector<Formula> all;
  all.reserve(by_key.size());
  for (const auto& [key, diagonal] : by_key) all.push_back(diagonal);
  return all;
}

Formula unconjugated(const Formula& diagonal) {
  return diagonal.as<spl::RunTimeDiagonal>()->conjugated ? adjoint(diagonal) : diagonal;
}

std::string to_string(const NamedDiagonal& diagonal) {
  return fmt::format("{} {}[{}]", name_of(diagonal.domain), diagonal.name, diagonal.length);
}

void require_constant(const Formula& formula, const std::string& hint) {
  if (formula.shape().constant) return;
  throw BadInput(fmt::format("{} has no entries until '{}' is passed at run time", brief(formula),
                             run_time_diagonals(formula).front().name),
                 hint);
}

std::uint64_t stand_in_start(const NamedDiagonal& diagonal) {
  std::uint64_t hash = 0;
  for (const char letter : diagonal.name)
    hash = volute_sketch_scrambled(hash + static_cast<unsigned char>(letter));
  return hash >> 2U;
}

Real stand_in(const NamedDiagonal& diagonal, Size real) {
  return volute_sketch_input(stand_in_start(diagonal) + real);
}

Complex stand_in_value(const NamedDiagonal& diagonal, Size index) {
  if (diagonal.domain == Domain::Real) return stand_in(diagonal, index);
  return {stand_in(diagonal, 2 * index), stand_in(diagonal, 2 * index + 1)};
}

std::vector<Complex> stand_ins(const NamedDiagonal& diagonal) {
  std::vector<Complex> values(diagonal.length);
  for (Size i = 0; i < diagonal.length; ++i) values[i] = stand_in_value(diagonal, i);
  return values;
}

Formula adjoint_in_order(const Formula& formula) {
  Formula pushed = adjoint(formula);
  return run_time_diagonals(pushed) == run_time_diagonals(formula) ? pushed
                                                                   : deferred_adjoint(formula);
}

Formula transpose_in_order(const Formula& matrix) {
  Formula pushed = transpose(matrix);
  if (run_time_diagonals(pushed) == run_time_diagonals(matrix)) return pushed;
  return deferred_adjoint(conjugate_entries(matrix));
}

}  // namespace volute
