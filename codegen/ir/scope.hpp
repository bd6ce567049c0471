#pragma once

#include <functional>
#include <map>
#include <span>

#include "codegen/ir/statement.hpp"

namespace volute::ir {

/// The first trip of a loop, and the one after its last.
using Range = std::pair<Expr, Expr>;

/// Turns the indices and scale factors of the loop form into expressions.
class Scope {
 public:
  /// That of the variables.
  explicit Scope(ScalarType type) : type_(type) {}

  /// The current row of the index table has this entry in a column.
  std::function<Expr(int column)> column;
  /// The array with all values of a logarithm or a listed permutation.
  std::function<Expr(const Opaque&)> values_of;
  /// The array with the reals of a diagonal.
  std::function<Expr(const Formula&)> entries_of;
  /// The last operand of a Root that fills a table.
  std::function<Expr()> octant;
  /// If it is set, it gives what stands for each number of an index, in the order of
  /// append_numbers(). A factor then serves for all that have its shape.
  std::function<Expr(Size)> number;

  /// For a loop without lanes.
  void bind(Variable variable, const Expr& value) { values_[variable] = trips_[variable] = value; }
  /// Gives each loop a counter of its trips, and defines its variable from that.
  Statements enter(std::span<const Loop> loops);
  [[nodiscard]] const Expr& counter(const Loop& loop) const { return trips_.at(loop.variable); }
  /// Puts those loops around a body. One that threads divide has the trips of `share`.
  [[nodiscard]] Statements repeat(std::span<const Loop> loops, Statements body,
                                  const std::optional<Range>& share = {}) const;
  /// Defines the variables of loops as the digits of a number, the lowest first. The number is
  /// below their product unless it `wraps`.
  Statements as_digits(const Expr& number, std::span<const Loop> digits, char letter,
                       bool wraps = false);

  Expr operator()(const Index& index) const;
  /// Where the current row of a table starts.
  [[nodiscard]] Expr row_of(const Table& table) const;
  /// The factor as a value of a complex type. Throws BadInput if it is too large for the precision.
  [[nodiscard]] Expr factor(const Scale& scale, ScalarType complex, Precision precision) const;

 private:
  ScalarType type_;
  std::map<Variable, Expr> values_;
  std::map<Variable, Expr> trips_;
};

/// Whether they differ in no more than their coefficients and constants.
bool same_shape(const Index& a, const Index& b);
bool same_shape(const Scale& a, const Scale& b);
/// Appends those.
void append_numbers(const Index& index, std::vector<Size>& numbers);
void append_numbers(const Scale& scale, std::vector<Size>& numbers);

/// What a cell of a table holds of a complex factor.
Expr part_of(const Expr& factor, Table::Cell::Part part, Precision precision);

/// The largest magnitude on the way to an index's value.
Size magnitude_of(const Index& index);
/// Up to here, an int holds an index and the sums on the way to it.
constexpr Size narrow_limit = Size{1} << 30;

}  // namespace volute::ir
