// Constant matrices that are too large for one codelet.
#include <algorithm>
#include <map>

#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

/// The most values that one codelet of these rules adds up.
constexpr Size longest_sum = 16;
/// The most columns in a block, and the least matrix that is worth blocks.
constexpr Size widest_block = 64;
constexpr Size fewest_blocked_entries = 64;

Size count_nonzeros(const Formula& matrix) { return matrix.as<spl::Matrix>()->entries.nonzeros(); }

/// Whether it is mostly zeros, so that no rule should multiply by them.
bool is_sparse(const Formula& matrix) {
  const Size entries = count_nonzeros(matrix);
  return entries > 0 && 3 * entries <= matrix.rows() * matrix.cols();
}

struct SparseRow {
  Size number;
  /// Those of its entries other than zero.
  std::vector<Size> columns{};
};

/// Rows of zeros are left out.
std::map<Size, std::vector<SparseRow>> rows_by_length(const Formula& matrix) {
  const ScalarList& entries = matrix.as<spl::Matrix>()->entries;
  std::map<Size, std::vector<SparseRow>> groups;
  for (Size i = 0; i < matrix.rows(); ++i) {
    SparseRow row{i};
    for (Size j = 0; j < matrix.cols(); ++j) {
      if (entries[i * matrix.cols() + j].value() != Complex(0)) row.columns.push_back(j);
    }
    if (const Size length = count_of(row.columns); length > 0)
      groups[length].push_back(std::move(row));
  }
  return groups;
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

/// The first product of each of the rows, then the second, and so on.
Formula terms_of(const Formula& matrix, const std::vector<SparseRow>& rows) {
  std::vector<Scalar> factors;
  std::vector<Size> columns;
  for (std::size_t term = 0; term < rows.front().columns.size(); ++term) {
    for (const SparseRow& row : rows) {
      columns.push_back(row.columns[term]);
      factors.push_back(
          matrix.as<spl::Matrix>()->entries[row.number * matrix.cols() + columns.back()]);
    }
  }
  return diagonal(std::move(factors)) * selection(columns, matrix.cols());
}

}  // namespace

extern const Rule matrix_vector{
    .name = "MatrixVector",
    .identity = "A = (Ones(1, c) (x) I(r)) * Diag(columns of A) * (I(c) (x) Ones(r, 1))",
    .where = "A is a matrix of r rows and c columns",
    .for_loops_only = true,
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      if (!f.is<spl::Matrix>()) return {};
      return one_application({ones(1, f.cols())});
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Formula by_columns = transpose(f);
          return tensor(application.children[0], identity(f.rows())) *
                 diagonal(by_columns.as<spl::Matrix>()->entries) *
                 tensor(identity(f.cols()), ones(f.rows(), 1));
        },
    .is_outdone = is_sparse};

extern const Rule sum_tree{
    .name = "SumTree",
    .identity = "Ones(r, c) = Ones(r, m) * (Ones(1, k) (x) I(m)) * Pad(km, c)",
    .for_loops_only = true,
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      if (!f.is<spl::Ones>() || f.cols() == 1) return {};
      return one_application({ones(f.rows(), ceil_div(f.cols(), longest_sum))});
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size m = application.children[0].cols(), k = ceil_div(f.cols(), m);
          return application.children[0] * tensor(ones(1, k), identity(m)) * pad(k * m, f.cols());
        }};

// A codelet keeps the sums of b rows in registers, and loads each of its inputs once for them all.
// With ⊗ I(m) around it, the inputs are vectors and the entries are broadcast.
extern const Rule row_blocks{
    .name = "RowBlocks",
    .identity =
        "A = (Ones(1, k) (x) I(r)) * (I(kr/b) (x) I(b) (x) Ones(1, c/k)) * Diag(blocks of A) * "
        "(I(k) (x) Ones(r, 1) (x) I(c/k))",
    .where = "A is a matrix of r rows and c columns, cut into blocks of b rows and c/k columns",
    .for_loops_only = true,
    .applications =
        [](const Formula& f) {
          std::vector<RuleApplication> applications;
          if (!f.is<spl::Matrix>() || f.rows() * f.cols() < fewest_blocked_entries)
            return applications;
          for (const Size width : {widest_block / 2, widest_block}) {
            const Size k = ceil_div(f.cols(), width);
            if (!applications.empty() && applications.back().parameters[1] == k) break;
            for (const Size b : {2, 4, 6, 8}) {
              if (b <= f.rows()) applications.push_back({{b, k}, {ones(1, k)}});
            }
          }
          return applications;
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size b = application.parameters[0], k = application.parameters[1];
          const Size rows = round_up(f.rows(), b), width = ceil_div(f.cols(), k);
          const ScalarList entries = f.as<spl::Matrix>()->entries.rearranged(
              k * rows * width, [rows, width, shape = f.shape()](Size i) {
                const Size row = i / width % rows, col = i / width / rows * width + i % width;
                return row < shape.rows && col < shape.cols ? std::optional(row * shape.cols + col)
                                                            : std::nullopt;
              });
          const Formula block = tagged(tensor(identity(b), ones(1, width)), {Parameter::Unroll});
          return tensor(application.children[0], take(f.rows(), rows)) *
                 tensor(identity(k * rows / b), block) * diagonal(entries) *
                 tensor({identity(k), ones(rows, 1), identity(width)}) * pad(k * width, f.cols());
        },
    .is_outdone = is_sparse};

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
      RuleApplication application;
      for (const auto& [length, rows] : rows_by_length(f))
        application.children.push_back(ones(1, length));
      return {application};
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          std::vector<Formula> groups;
          std::vector<Size> order;
          for (const auto& [length, rows] : rows_by_length(f)) {
            groups.push_back(tensor(application.children[groups.size()], identity(count_of(rows))) *
                             terms_of(f, rows));
            for (const SparseRow& row : rows) order.push_back(row.number);
          }
          return transpose(selection(order, f.rows())) * direct_sum(groups) *
                 tensor(ones(count_of(groups), 1), identity(f.cols()));
        }};

}  // namespace volute::rules
