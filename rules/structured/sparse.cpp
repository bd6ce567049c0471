// Constant matrices that are mostly zeros.
#include <algorithm>
#include <map>

#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

/// Slices are straight-line code, so their entries are few.
constexpr Size most_sliced_entries = 2048;

Size count_nonzeros(const Formula& matrix) { return matrix.as<spl::Matrix>()->entries.nonzeros(); }

struct SparseRow {
  Size number;
  /// Those of its entries other than zero.
  std::vector<Size> columns{};
};

using RowGroup = std::vector<SparseRow>;

/// Rows of zeros are left out.
std::vector<SparseRow> sparse_rows(const Formula& matrix) {
  const ScalarList& entries = matrix.as<spl::Matrix>()->entries;
  std::vector<SparseRow> rows;
  for (Size i = 0; i < matrix.rows(); ++i) {
    SparseRow row{i};
    for (Size j = 0; j < matrix.cols(); ++j) {
      if (entries[i * matrix.cols() + j].value() != Complex(0)) row.columns.push_back(j);
    }
    if (!row.columns.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

std::vector<RowGroup> rows_by_length(const Formula& matrix) {
  std::map<Size, RowGroup> by_length;
  for (SparseRow& row : sparse_rows(matrix)) {
    RowGroup& group = by_length[count_of(row.columns)];
    group.push_back(std::move(row));
  }
  std::vector<RowGroup> groups;
  groups.reserve(by_length.size());
  for (auto& [length, rows] : by_length) groups.push_back(std::move(rows));
  return groups;
}

Size longest_of(const RowGroup& rows) {
  Size longest = 0;
  for (const SparseRow& row : rows) longest = std::max(longest, count_of(row.columns));
  return longest;
}

/// y[i] = x[sources[i]], for n inputs. Each repeat of a source comes from another copy of x.
Formula selection(const std::vector<Size>& sources, Size n) {
  std::vector<Size> uses(n), order;
  order.reserve(sources.size());
  for (const Size source : sources) order.push_back(uses[source]++ * n + source);
  const Size copies = *std::ranges::max_element(uses);
  for (Size i = 0; i < copies * n; ++i) {
    if (i / n >= uses[i % n]) order.push_back(i);
  }
  const Formula moved = std::ranges::is_sorted(order) ? identity(copies * n) : permutation(order);
  const Formula taken = take(count_of(sources), copies * n) * moved;
  return copies == 1 ? taken : taken * tensor(ones(copies, 1), identity(n));
}

/// The first product of each of the rows, then the second, and so on. A row that has no more takes
/// its last input again, times zero.
Formula terms_of(const Formula& matrix, const RowGroup& rows) {
  std::vector<Scalar> factors;
  std::vector<Size> columns;
  for (Size term = 0, terms = longest_of(rows); term < terms; ++term) {
    for (const SparseRow& row : rows) {
      const bool has_term = term < count_of(row.columns);
      columns.push_back(has_term ? row.columns[term] : row.columns.back());
      factors.push_back(
          has_term ? matrix.as<spl::Matrix>()->entries[row.number * matrix.cols() + columns.back()]
                   : Scalar(0));
    }
  }
  return diagonal(std::move(factors)) * selection(columns, matrix.cols());
}

/// The rows, so many at a time.
std::vector<RowGroup> slices_of(const Formula& matrix, Size height) {
  std::vector<RowGroup> slices;
  for (SparseRow& row : sparse_rows(matrix)) {
    if (slices.empty() || count_of(slices.back()) == height) slices.emplace_back();
    slices.back().push_back(std::move(row));
  }
  return slices;
}

RuleApplication application_for(const std::vector<RowGroup>& groups,
                                std::vector<Size> parameters = {}) {
  RuleApplication application{std::move(parameters), {}};
  for (const RowGroup& rows : groups) application.children.push_back(ones(1, longest_of(rows)));
  return application;
}

Formula in_groups(const Formula& matrix, const std::vector<RowGroup>& groups,
                  const std::vector<Formula>& sums) {
  std::vector<Formula> parts;
  std::vector<Size> order;
  for (const RowGroup& rows : groups) {
    parts.push_back(tensor(sums[parts.size()], identity(count_of(rows))) * terms_of(matrix, rows));
    for (const SparseRow& row : rows) order.push_back(row.number);
  }
  return transpose(selection(order, matrix.rows())) * direct_sum(parts) *
         tensor(ones(count_of(parts), 1), identity(matrix.cols()));
}

}  // namespace

// The rows with w entries other than zero are one loop, which gathers its inputs through a table.
extern const Rule sparse{
    .name = "Sparse",
    .identity =
        "A = P * (... (+) (Ones(1, w) (x) I(m)) * Diag(entries) * Gather (+) ...) * (Ones(g, 1) "
        "(x) I(c))",
    .where =
        "A is a matrix of c columns, with its rows in g groups, each of m rows with w entries "
        "other than zero; "
        "Gather picks the input of each such entry; "
        "P puts the rows back in their order",
    .for_loops_only = true,
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      if (!f.is<spl::Matrix>()) return {};
      const Size entries = count_nonzeros(f);
      if (entries == 0 || entries == f.rows() * f.cols()) return {};
      return {application_for(rows_by_length(f))};
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          return in_groups(f, rows_by_length(f), application.children);
        }};

// This is the sliced ELLPACK format. A slice that fills one vector needs no loop and no table: each
// term is a fixed shuffle of the inputs, which is cheap where neighbouring rows have near columns.
extern const Rule sparse_slices{
    .name = "SparseSlices",
    .identity =
        "A = P * (... (+) (Ones(1, w) (x) I(b)) * Diag(entries) * Gather (+) ...) * (Ones(g, 1) "
        "(x) I(c))",
    .where =
        "A is a matrix of c columns, with its rows in g slices of b, each filled up with zeros to "
        "the w entries of its longest row; "
        "Gather picks the input of each entry; "
        "P puts in the rows of zeros",
    .for_loops_only = true,
    .applications =
        [](const Formula& f) {
          std::vector<RuleApplication> applications;
          if (!f.is<spl::Matrix>()) return applications;
          const Size entries = count_nonzeros(f);
          if (entries == 0 || entries > most_sliced_entries || entries == f.rows() * f.cols())
            return applications;
          for (const Size height : {4, 8, 16}) {
            const std::vector<RowGroup> slices = slices_of(f, height);
            Size filled = 0;
            for (const RowGroup& rows : slices) filled += height * longest_of(rows);
            if (filled <= 2 * entries) applications.push_back(application_for(slices, {height}));
          }
          return applications;
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          return in_groups(f, slices_of(f, application.parameters[0]), application.children);
        }};

}  // namespace volute::rules
