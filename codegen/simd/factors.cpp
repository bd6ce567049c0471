#include "codegen/simd/factors.hpp"

#include <algorithm>
#include <functional>

#include "codegen/simd/memory.hpp"

namespace volute {
namespace {

using FactorPart = Table::Cell::Part;

}  // namespace

bool LaneFactors::are_real() const { return std::ranges::all_of(all, &Scale::is_real); }
bool LaneFactors::are_constant() const { return std::ranges::all_of(all, &Scale::is_constant); }

FactorLoader::FactorLoader(const LoopNest& nest, std::map<int, ScaleRow>& rows,
                           BlockBuilder& builder, Shuffler& shuffler)
    : nest_(nest), rows_(rows), builder_(builder), shuffler_(shuffler) {
  for (const Lane& lane : nest.lanes) lanes_.push_back(at_lane(nest, lane));
}

LaneFactors FactorLoader::in_lanes(std::initializer_list<Scale> factors,
                                   std::span<const Substitution> lanes) {
  LaneFactors result{factors, count_of(factors), count_of(lanes)};
  if (result.are_constant()) return result;
  result.all.clear();
  result.all.reserve(lanes.size() * factors.size());
  for (const Substitution& lane : lanes) {
    for (const Scale& factor : factors) result.all.push_back(factor.substitute(lane));
  }
  if (std::equal(result.all.begin() + result.each_lane, result.all.end(), result.all.begin()))
    result.all.resize(factors.size());
  return result;
}

std::vector<Node> FactorLoader::fetch(const LaneFactors& factors,
                                      const std::vector<Pattern>& patterns, int table) {
  const auto is_one_cell = [](const Pattern& each) { return each.front() == each.back(); };
  const bool broadcast = factors.are_uniform() && std::ranges::all_of(patterns, is_one_cell);
  const Size width = factors.lanes * count_of(patterns.front()), length = broadcast ? 1 : width;
  std::vector<Table::Cell> cells;
  for (const Pattern& pattern : patterns) {
    for (Size place = 0; place < length; ++place) {
      const Size lane = factors.are_uniform() ? 0 : place / count_of(pattern);
      cells.push_back(pattern[place % count_of(pattern)]);
      cells.back().scale += static_cast<int>(lane * factors.each_lane);
    }
  }
  std::vector<Node> vectors;
  if (factors.are_constant()) {
    for (auto cell = cells.begin(); cell != cells.end();) {
      std::vector<Real> values;
      for (; count_of(values) < length; ++cell)
        values.push_back(value_of(cell->part, factors.all[cell->scale].constant));
      vectors.push_back(builder_.constant(width, values));
    }
    return vectors;
  }

  ScaleRow& row = rows_[table];
  // A GPU's thread keeps a factor that several of its values have.
  const std::optional<Size> known =
      builder_.target().is_gpu() ? place_of(factors.all.front(), row.table) : std::nullopt;
  const Size place = known ? *known : append_factors(row.table, factors.all, cells, length);
  row.width = std::max(row.width, length);
  for (Size offset = 0; offset < count_of(cells); offset += length) {
    vectors.push_back(builder_.access(length < width ? Op::Broadcast : Op::Load, width,
                                      {Address::table(table), place + offset}));
  }
  return vectors;
}

FactorLoader::ComplexFactor FactorLoader::fetch_duplicated(const LaneFactors& factors, int table) {
  const Instruction whole =
      builder_[fetch(factors, {{{FactorPart::Re}, {FactorPart::Im}}}, table)[0]];
  rows_[table].table.slack = 1;
  const auto [pointer, place] = whole.address;
  return {builder_.access(Op::LoadDuplicated, whole.lanes, {pointer, place}),
          builder_.access(Op::LoadDuplicated, whole.lanes, {pointer, place + 1})};
}

FactorLoader::ComplexFactor FactorLoader::fetch_shared(const Scale& factor) {
  Table table{nest_.outer, {factor}};
  table.loops.insert(table.loops.end(), nest_.loops.begin(), nest_.loops.end());
  std::erase_if(table.loops, [&](const Loop& loop) { return !factor.depends_on(loop.variable); });
  std::ranges::stable_sort(table.loops, std::greater<>(), [&](const Loop& loop) {
    return std::abs(turn_of(factor, loop.variable));
  });
  const bool backward = !table.loops.empty() && turn_of(factor, table.loops.back().variable) > 0;
  table.cells = {{FactorPart::Re}, {backward ? FactorPart::MinusIm : FactorPart::Im}};

  int number = Scaling::most_tables;
  while (rows_.contains(number) && rows_[number].table.scales != table.scales) ++number;
  std::vector<Places> parts(2);
  for (const Lane& lane : nest_.lanes) {
    Size row = 0;
    for (const Loop& loop : table.loops) {
      const auto digit = std::ranges::find(lane, loop.variable, &Lane::value_type::first);
      row = row * loop.extent + (digit == lane.end() ? 0 : digit->second);
    }
    for (Size part = 0; part < 2; ++part)
      parts[part].insert(parts[part].end(), nest_.paired ? 2 : 1,
                         {Address::table(number), 2 * row + part});
  }
  for (Loop& loop : table.loops) loop.step = 1;
  table.slack = 1;
  rows_[number].table = std::move(table);
  const std::vector<Node> loaded = load_vectors(
      parts, [](Address, Size) { return false; }, ScalarType::Void, builder_, shuffler_);
  return {loaded[0], loaded[1], backward ? -1 : 1};
}

}  // namespace volute
