#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "formula/error.hpp"
#include "formula/spl/blocks.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

Shape turned(Shape shape) {
  std::swap(shape.rows, shape.cols);
  std::swap(shape.input, shape.output);
  return shape;
}

/// Mirrors a formula in its diagonal, and conjugates its entries if asked to.
class Mirror {
 public:
  explicit Mirror(bool conjugating) : conjugating_(conjugating) {}

  Formula operator()(const Formula& f) const {
    const Size n = f.rows();
    const Size sign = conjugating_ ? -1 : 1;
    return f.match(
        [&](const spl::Dft& node) { return dft(n, sign * node.root); },
        [&](const spl::Transform& node) { return mirrored(node, f); },
        [&](const spl::Identity&) { return f; }, [&](const spl::Reversal&) { return f; },
        [&](const spl::Stride& node) { return stride(n, n / node.stride); },
        [&](const spl::Rotation& node) { return rotation(n, -node.shift); },
        [&](const spl::Permutation& node) { return permutation(node.targets); },
        [&](const spl::Residues& node) { return inverted(node, f); },
        [&](const spl::Powers& node) { return inverted(node, f); },
        [&](const spl::Resize& node) { return Formula(node, turned(f.shape())); },
        [&](const spl::Twiddle& node) { return twiddles(n, node.m, sign * node.root, node.order); },
        [&](const spl::Phase& node) {
          return phase(n, node.order,
                       {sign * node.constant, sign * node.linear, sign * node.quadratic});
        },
        [&](const spl::Diagonal& node) { return diagonal(entries(node.entries)); },
        [&](spl::RunTimeDiagonal node) {
          node.conjugated ^= conjugating_ && f.linearity() == Linearity::ComplexMatrix;
          return Formula(node, f.shape());
        },
        [&](const spl::RowSums& node) {
          return conjugating_ ? row_sums(transpose(adjoint(node.matrix))) : f;
        },
        [&](const spl::Butterfly&) { return f; },
        [&](const spl::Ones&) { return ones(f.cols(), n); },
        [&](const spl::Matrix& node) { return mirrored(node, n, f.cols()); },
        [&](const spl::Circulant& node) {
          return reversal(n) * circulant(n, taps(node.taps)) * reversal(n);
        },
        // All outputs of the filter in reverse, with zeros on both sides of its input.
        [&](const spl::Fir& node) {
          const Size reach = f.cols() - n;
          return fir(f.cols() + reach, taps({node.taps.rbegin(), node.taps.rend()})) *
                 (*this)(slice(f.cols() + reach, reach, n));
        },
        [&](const spl::ChirpZ& node) {
          return diagonal(chirp_entries(0, f.cols(), sign * node.first.value().real(), 0)) *
                 chirp_z(n, f.cols(), Scalar(0), conjugating_ ? -node.step : node.step);
        },
        [&](const spl::Map&) -> Formula { throw std::logic_error("a Map has no transpose"); },
        [&](const spl::Stack& node) {
          using enum spl::Stack::Kind;
          return stacked(node.kind == Sum ? Sum : node.kind == Row ? Column : Row, operands(f));
        },
        [&](const spl::Pack&) { return unpack(n); },
        [&](const spl::Unpack&) { return pack(f.cols()); },
        [&](const spl::Conjugate&) { return f; }, [&](const spl::RealPart&) { return f; },
        [&](const spl::Fold& node) { return inverted(node, f); },
        [&](const spl::Adjoint& node) {
          const Formula& operand = node.operands[0];
          return conjugating_ || f.linearity() == Linearity::RealMatrix
                     ? operand
                     : transpose(adjoint(operand));
        },
        [&](const spl::Product&) {
          std::vector<Formula> factors = operands(f);
          std::ranges::reverse(factors);
          return product(factors);
        },
        [&](const spl::Scaled& node) { return mirrored(node); },
        [&](const spl::Interleaved& node) { return interleaved(adjoint(node.operands[0])); },
        [&](const spl::Tagged& node) {
          return tagged((*this)(node.operands[0]), node.schedule,
                        node.origin.empty()
                            ? ""
                            : (conjugating_ ? "Adjoint(" : "Transpose(") + node.origin + ')');
        },
        [&](const spl::Operator&) { return with_operands(f, operands(f)); });
  }

 private:
  template <class Node>
  static Formula inverted(Node node, const Formula& f) {
    node.transposed = !node.transposed;
    return {node, turned(f.shape())};
  }

  [[nodiscard]] Formula mirrored(const spl::Transform& node, const Formula& f) const {
    if (f.linearity() != Linearity::ComplexMatrix) return deferred_adjoint(f);
    if (!conjugating_) return f;
    return transform(node.family == Family::Dft ? Family::Idft : Family::Dft, node.extents);
  }

  [[nodiscard]] Scalar entry(const Scalar& x) const { return conjugating_ ? conjugate(x) : x; }

  [[nodiscard]] std::vector<Scalar> taps(std::vector<Scalar> list) const {
    for (Scalar& x : list) x = entry(x);
    return list;
  }

  [[nodiscard]] ScalarList entries(const ScalarList& list) const {
    if (!conjugating_ || !list.is_complex()) return list;
    std::vector<Scalar> conjugates;
    conjugates.reserve(list.size());
    for (Size i = 0; i < list.size(); ++i) conjugates.push_back(conjugate(list[i]));
    return conjugates;
  }

  [[nodiscard]] std::vector<Formula> operands(const Formula& f) const {
    std::vector<Formula> result = f.operands();
    for (Formula& operand : result) operand = (*this)(operand);
    return result;
  }

  [[nodiscard]] Formula mirrored(const spl::Matrix& node, Size rows, Size cols) const {
    const auto by_columns = [rows, cols](Size i) { return i % rows * cols + i / rows; };
    return matrix(cols, rows, entries(node.entries).rearranged(rows * cols, by_columns));
  }

  [[nodiscard]] Formula mirrored(const spl::Scaled& node) const {
    const Formula operand = (*this)(node.operands[0]);
    // A complex scalar cannot cross a map that is linear over the reals only.
    if (node.factor.is_complex() && operand.linearity() == Linearity::OverReals) {
      return operand * scaled(entry(node.factor), identity(operand.cols()));
    }
    return scaled(entry(node.factor), operand);
  }

  bool conjugating_;
};

}  // namespace

Formula transpose(const Formula& matrix) {
  require_linear(matrix, "transpose");
  if (matrix.linearity() == Linearity::OverReals) {
    throw BadInput(
        fmt::format("{} has no transpose: it is linear over the reals only", brief(matrix)),
        "use Adjoint, the transpose of its real matrix");
  }
  return Mirror(false)(matrix);
}

Formula adjoint(const Formula& formula) {
  require_linear(formula, "adjoint");
  return Mirror(true)(formula);
}

Formula deferred_adjoint(const Formula& formula) {
  return {spl::Adjoint{{{formula}}}, turned(formula.shape())};
}

}  // namespace volute
