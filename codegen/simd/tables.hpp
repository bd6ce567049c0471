// Tables of scale factors and of indices, stored in the order in which a routine uses them.
#pragma once

#include <vector>

#include "codegen/simd/code.hpp"

namespace volute {

Real value_of(Table::Cell::Part part, const Complex& factor);

/// Appends factors and their cells to the row of a table, and gives the place of the first cell. A
/// vector of `width` reals that starts there does not straddle two aligned ones.
Size append_factors(Table& table, const std::vector<Scale>& factors,
                    const std::vector<Table::Cell>& cells, Size width);

/// The first cell of a factor in the row of a table, if it is there.
std::optional<Size> place_of(const Scale& factor, const Table& table);

/// Gives a table those of the loops that it depends on, unless it has them, and rows of whole
/// vectors.
Table finish_table(Table table, const std::vector<Loop>& loops, Size width);

/// Adds a table to the list unless it is there already, and gives its place.
int number_among(Table table, std::vector<Table>& tables);

/// How far one step of a variable turns a factor, in roots of unity of its order.
Size turn_of(const Scale& factor, Variable variable);

/// The n of a table that holds 1, w, w², … for w = exp(±2πi/n), and nothing else.
std::optional<Size> order_of_roots_in(const Table& table);

/// All of a table's entries.
std::vector<Real> contents_of(const Table& table);

/// The diagonals whose entries the code's tables hold, each once.
std::vector<Formula> diagonals_in(const Code& code);

}  // namespace volute
