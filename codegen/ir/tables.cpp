// Tables as constants, or as arrays and the procedure that fills them.
#include "codegen/simd/tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/ir/build.hpp"
#include "codegen/ir/scope.hpp"
#include "formula/spl/analysis/entries.hpp"

namespace volute::ir {
namespace {

/// Factors or indices of one row that differ only in their numbers. They become one loop over a
/// list of those, which compiles in a fraction of the time.
struct Group {
  /// The number of the first in the table, and the parts that each has in its cells.
  std::size_t first;
  std::vector<Table::Cell::Part> parts;
  /// For each in turn: the numbers of its indices, and then its places in the row.
  std::vector<Size> numbers{};
  Size count = 0;
};

template <class Item>
std::vector<Group> groups_of(const std::vector<Item>& items, const Table& table) {
  std::vector<boost::container::small_vector<Size, 4>> cells(items.size());
  for (Size i = 0; i < count_of(table.cells); ++i) {
    if (table.cells[i].part != Table::Cell::Part::Unused) cells[table.cells[i].scale].push_back(i);
  }
  std::vector<Group> groups;
  std::vector<Table::Cell::Part> parts;
  for (std::size_t i = 0; i < items.size(); ++i) {
    parts.clear();
    for (const Size cell : cells[i]) parts.push_back(table.cells[cell].part);
    auto group = std::ranges::find_if(groups, [&](const Group& each) {
      return each.parts == parts && same_shape(items[each.first], items[i]);
    });
    if (group == groups.end()) group = groups.insert(group, {i, parts});
    append_numbers(items[i], group->numbers);
    if (table.holds_indices()) cells[i].push_back(static_cast<Size>(i));
    for (const Size cell : cells[i]) group->numbers.push_back(table.place_in_row(cell));
    ++group->count;
  }
  return groups;
}

/// The cosines and sines of 65 steps through an octant, each as the sum of two doubles. A section
/// has them once.
Expr octant_in(Section& section) {
  constexpr Size steps = 64;
  Expr octant = variable(section.prefix + "_octant", pointer_to(ScalarType::F64, false));
  if (section.counts["octant"]++ > 0) return octant;
  std::vector<double> contents;
  for (Size step = 0; step <= steps; ++step) {
    const Complex root = root_of_unity(8 * steps, step);
    for (const Real& part : {root.real(), root.imag()}) {
      const auto head = static_cast<double>(part);
      contents.insert(contents.end(), {head, static_cast<float>(part - head)});
    }
  }
  section.declarations.emplace_back(Global{octant, count_of(contents), contents});
  return octant;
}

class FillBuilder {
 public:
  FillBuilder(const Code& code, Section& section)
      : code_(code), section_(section), precision_(code.target.precision) {
    scope_.values_of = [this](const Opaque& each) {
      return each.permutation ? list_of(*each.permutation) : logarithms_of(each);
    };
    scope_.entries_of = [this](const Formula& diagonal) { return list_of(diagonal); };
    scope_.octant = [this] { return octant_in(section_); };
    for (const Spectrum& spectrum : code.spectra)
      lists_.emplace_back(spectrum.diagonal, variable(fmt::format("sums{}", lists_.size()),
                                                      pointer_to(ScalarType::F64)));
  }

  Callee build(const std::vector<Expr>& arrays) {
    Statements body;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      if (!code_.tables[i].computed) body += fill(code_.tables[i], arrays[i]);
    }
    body = std::move(preparations_) + std::move(body);
    for (std::size_t i = 0; i < code_.spectra.size(); ++i)
      body = with_row_sums(*code_.spectra[i].code, lists_[i].second, std::move(body));
    return section_.add(
        {section_.fresh_name("fill"), {}, with_status(std::move(body)), ScalarType::Int});
  }

 private:
  /// Runs the body while `sums` holds the code's matrix times a vector of ones.
  Statements with_row_sums(const Code& matrix, const Expr& sums, Statements body) {
    const Tables tables = add_tables(matrix, section_);
    const Callee run = add_transform(matrix, tables, section_.fresh_name("spectrum"),
                                     Procedure::Role::Internal, section_);
    const Expr ones = variable("ones", pointer_to(ScalarType::F64)),
               i = variable("i", {ScalarType::Offset});
    const Size length = matrix.input().length;
    const Expr real_part = equal(i % parts_of(matrix.input().domain), 0);
    const Statements sum{{For{i, 0, length, {{Store{ones[i], real_part}}}}},
                         {run({ones, sums, 0, 0, ones + length})}};
    const Statement compute{
        Acquire{ones, Pool::Heap, length + matrix.work_bytes() / bytes_of(ScalarType::F64), sum}};
    return (tables.fill ? attempt((*tables.fill)({})) : Statements{}) +
           on_success({{Acquire{sums, Pool::Heap, matrix.output().length,
                                Statements{compute} + on_success(std::move(body))}}});
  }

  Statements fill(const Table& table, const Expr& array) {
    const Expr row = variable("row", array->type);
    Statements body = scope_.enter(table.loops);
    body.push_back({Let{row, array + scope_.row_of(table)}});
    for (const Group& group :
         table.holds_indices() ? groups_of(table.indices, table) : groups_of(table.scales, table))
      body.push_back({fill(table, group, row)});
    return table.loops.empty() ? Statements{{If{1, std::move(body)}}}
                               : scope_.repeat(table.loops, std::move(body));
  }

  For fill(const Table& table, const Group& group, const Expr& row) {
    const Size width = count_of(group.numbers) / group.count;
    std::vector<double> columns;
    std::vector<std::optional<Size>> starts(width);
    for (Size place = 0; place < width; ++place) {
      bool varies = false;
      for (Size i = place; i < count_of(group.numbers); i += width)
        varies = varies || group.numbers[i] != group.numbers[place];
      if (varies) starts[place] = count_of(columns);
      for (Size i = place; varies && i < count_of(group.numbers); i += width)
        columns.push_back(static_cast<double>(group.numbers[i]));
    }
    const Expr list = columns.empty() ? 0
                                      : section_.add("integers", ScalarType::I64,
                                                     {{}, count_of(columns), columns}),
               k = variable("k", {ScalarType::Offset});
    Size place = -1;
    const auto next_number = [&]() -> Expr {
      const std::optional<Size> start = starts[++place];
      return start ? list[k + *start] : group.numbers[place];
    };
    Scope scope = scope_;
    scope.number = [&](Size) { return next_number(); };

    const ScalarType complex = info_of(precision_).table_factor;
    const Expr z = variable("z", {table.holds_indices() ? ScalarType::I64 : complex});
    Statements body{{Let{z, table.holds_indices()
                                ? scope(table.indices[group.first])
                                : scope.factor(table.scales[group.first], complex, precision_)}}};
    if (table.holds_indices())
      body.push_back({Store{row[next_number()], cast(z, ScalarType::I32)}});
    for (const Table::Cell::Part part : group.parts)
      body.push_back({Store{row[next_number()], part_of(z, part, precision_)}});
    return {k, 0, group.count, std::move(body)};
  }

  /// The array with the entries of a diagonal or of a permutation.
  Expr list_of(const Formula& f) {
    for (const auto& [known, array] : lists_) {
      if (same(known, f)) return array;
    }
    std::vector<double> contents;
    const auto* permutation = f.as<spl::Permutation>();
    if (permutation != nullptr)
      contents.assign(permutation->sources.begin(), permutation->sources.end());
    for (Size i = 0; permutation == nullptr && i < f.rows(); ++i) {
      const Complex entry = diagonal_entry(f, i);
      rounded(std::max(abs(entry.real()), abs(entry.imag())), precision_);
      contents.push_back(rounded(entry.real(), Precision::F64));
      if (f.linearity() == Linearity::ComplexMatrix)
        contents.push_back(rounded(entry.imag(), Precision::F64));
    }
    const Size length = count_of(contents);
    return lists_
        .emplace_back(
            f, section_.add("list", permutation != nullptr ? ScalarType::I32 : ScalarType::F64,
                            {{}, length, std::move(contents)}))
        .second;
  }

  /// For each x, the exponent for which base^exponent = x.
  Expr logarithms_of(const Opaque& logarithm) {
    const Size modulus = logarithm.modulus;
    const auto [known, is_new] = logarithms_.try_emplace({logarithm.base, modulus});
    if (!is_new) return known->second;
    const Expr& list = known->second = section_.add("logarithms", ScalarType::I32, {{}, modulus});
    const Expr power = variable(fmt::format("power{}", logarithms_.size()), {ScalarType::I64}),
               e = variable("e", {ScalarType::I32});
    preparations_ +=
        {{Let{power, 1, false}},
         {For{e,
              0,
              modulus - 1,
              {{Store{list[power], e}}, {Store{power, power * logarithm.base % modulus}}}}},
         {Store{list[0], modulus - 1}}};
    return list;
  }

  const Code& code_;
  Section& section_;
  Precision precision_;
  Scope scope_{ScalarType::I64};
  /// Those of the spectra come first.
  std::vector<std::pair<Formula, Expr>> lists_;
  /// By their base and modulus.
  std::map<std::pair<Size, Size>, Expr> logarithms_;
  Statements preparations_;
};

}  // namespace

Tables add_tables(const Code& code, Section& section) {
  Tables tables;
  const bool gpu = code.target.is_gpu(), filled = code.computes_tables();
  std::vector<Expr> on_host;
  for (const Table& table : code.tables) {
    const ScalarType type = table.holds_indices() ? ScalarType::I32 : code.target.precision;
    Global global{{},  table.length(),
                  {},  code.target.isa->architecture && !code.target.isa->microcontroller,
                  gpu, table.slack};
    for (const Real& value : filled || table.computed ? std::vector<Real>{} : contents_of(table))
      global.contents.push_back(rounded(value, table.holds_indices() ? Precision::F64 : type));
    on_host.push_back(tables.arrays.emplace_back(
        table.computed ? 0 : section.add("table", type, std::move(global))));
    if (!gpu || !filled || table.computed) continue;
    on_host.back() = section.add("host_table", type, {{}, table.length()});
    tables.uploads.emplace_back(tables.arrays.back(), on_host.back());
  }
  std::vector<Callee> fills;
  if (filled) fills.push_back(FillBuilder(code, section).build(on_host));
  for (const ComputedDiagonal& each : code.computed) {
    const Tables own = add_tables(*each.code, section);
    tables.diagonals.push_back(gpu ? add_launches(*each.code, own, section)
                                   : add_transform(*each.code, own, section.fresh_name("diagonal"),
                                                   Procedure::Role::Internal, section));
    if (own.fill) fills.push_back(*own.fill);
    tables.uploads.insert(tables.uploads.end(), own.uploads.begin(), own.uploads.end());
  }
  Statements all;
  for (const Callee& fill : fills) all += attempt(fill({}));
  if (fills.size() > 1)
    fills = {section.add({section.fresh_name("fill"), {}, with_status(all), ScalarType::Int})};
  if (!fills.empty()) tables.fill = fills.front();
  return tables;
}

}  // namespace volute::ir
