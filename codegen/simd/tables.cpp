#include "codegen/simd/tables.hpp"

#include <algorithm>
#include <utility>

namespace volute {
namespace {

using CellPart = Table::Cell::Part;

bool depends_on(const Table& table, Variable variable) {
  const auto any = [&](const auto& items) {
    return std::ranges::any_of(items, [&](const auto& item) { return item.depends_on(variable); });
  };
  return any(table.scales) || any(table.indices);
}

bool same_table(const Table& a, const Table& b) {
  const auto same_loop = [](const Loop& x, const Loop& y) {
    return x.variable == y.variable && x.extent == y.extent && x.step == y.step;
  };
  return std::ranges::equal(a.loops, b.loops, same_loop) && a.cells == b.cells &&
         a.slack == b.slack && a.computed == b.computed && a.scales == b.scales &&
         a.indices == b.indices;
}

}  // namespace

Real value_of(CellPart part, const Complex& factor) {
  switch (part) {
    case CellPart::Re: return factor.real();
    case CellPart::Im: return factor.imag();
    case CellPart::MinusIm: return -factor.imag();
    case CellPart::Unused: break;
  }
  return 0;
}

Size append_factors(Table& table, const std::vector<Scale>& factors,
                    const std::vector<Table::Cell>& cells, Size width) {
  const Size place = round_up(count_of(table.cells), width);
  table.cells.resize(place);
  for (const auto& [part, scale] : cells)
    table.cells.push_back({part, scale + static_cast<int>(table.scales.size())});
  table.scales.insert(table.scales.end(), factors.begin(), factors.end());
  return place;
}

std::optional<Size> place_of(const Scale& factor, const Table& table) {
  const auto cell = std::ranges::find_if(table.cells, [&](const Table::Cell& each) {
    return each.part != CellPart::Unused && table.scales[each.scale] == factor;
  });
  return cell == table.cells.end() ? std::nullopt : std::optional(cell - table.cells.begin());
}

Table finish_table(Table table, const std::vector<Loop>& loops, Size width) {
  table.cells.resize(round_up(count_of(table.cells), width));
  if (!table.loops.empty()) return table;
  std::ranges::copy_if(loops, std::back_inserter(table.loops),
                       [&](const Loop& loop) { return depends_on(table, loop.variable); });
  return table;
}

int number_among(Table table, std::vector<Table>& tables) {
  const auto number = static_cast<int>(
      std::ranges::find_if(tables, [&](const Table& other) { return same_table(table, other); }) -
      tables.begin());
  if (number == count_of(tables)) tables.push_back(std::move(table));
  return number;
}

Size turn_of(const Scale& factor, Variable variable) {
  Size turn = 0;
  for (const auto& [order, a, b] : factor.roots)
    turn += centred(a.stride(variable) * b.highest() + b.stride(variable) * a.highest(), order);
  return turn;
}

std::optional<Size> order_of_roots_in(const Table& table) {
  if (table.scales.size() != 1 || table.loops.empty()) return std::nullopt;
  const Scale& factor = table.scales.front();
  if (factor.constant != Complex(1) || !factor.entries.empty() || factor.roots.size() != 1)
    return std::nullopt;
  const auto& [order, a, b] = factor.roots.front();
  const Size step = turn_of(factor, table.loops.back().variable);
  bool in_turn =
      (a.is_constant() || b.is_constant()) && a.constant() * b.constant() == 0 && step != 0;
  for (auto loop = table.loops.begin(); loop != table.loops.end(); ++loop)
    in_turn = in_turn &&
              turn_of(factor, loop->variable) == step * trips_of({loop + 1, table.loops.end()});
  return in_turn && order % step == 0 ? std::optional(order / std::abs(step)) : std::nullopt;
}

std::vector<Real> contents_of(const Table& table) {
  Variable variables = 0;
  for (const Loop& loop : table.loops) variables = std::max(variables, loop.variable + 1);
  std::vector<Real> contents(table.length());
  std::vector<Complex> factors(table.scales.size());
  Size row = 0;
  for_each_iteration(table.loops, variables, [&](std::span<const Size> values) {
    for (std::size_t i = 0; i < factors.size(); ++i) factors[i] = table.scales[i].evaluate(values);
    Size entry = 0;
    for (const Table::Cell& cell : table.cells)
      contents[row + table.place_in_row(entry++)] = value_of(cell.part, factors[cell.scale]);
    for (const Index& index : table.indices)
      contents[row + table.place_in_row(entry++)] = static_cast<Real>(index.evaluate(values));
    row += table.row_step();
  });
  return contents;
}

std::vector<Formula> diagonals_in(const Code& code) {
  std::vector<Formula> diagonals;
  for (const Table& table : code.tables) {
    for (const Scale& scale : table.scales) {
      for (const Scale::Entry& entry : scale.entries) {
        const auto is_it = [&](const Formula& known) { return same(known, entry.diagonal); };
        if (std::ranges::none_of(diagonals, is_it)) diagonals.push_back(entry.diagonal);
      }
    }
  }
  return diagonals;
}

}  // namespace volute
