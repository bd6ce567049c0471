// Constant matrices that are too large for one codelet.
#include <algorithm>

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

/// Whether it is mostly zeros, so that no rule should multiply by them.
bool is_sparse(const Formula& matrix) {
  const Size entries = matrix.as<spl::Matrix>()->entries.nonzeros();
  return entries > 0 && 3 * entries <= matrix.rows() * matrix.cols();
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

}  // namespace volute::rules
