#include "formula/text/print.hpp"
#include "formula/spl/run_time.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace volute {
namespace {

/// How tightly the operator at the root of a formula binds.
enum class Binding { Product, Sum, Tensor, Power, Atom };

Binding binding_of(const Formula& f) {
  if (f.is<spl::Product>() || f.is<spl::Scaled>()) return Binding::Product;
  if (f.is<spl::DirectSum>()) return Binding::Sum;
  if (f.is<spl::Tensor>()) return Binding::Tensor;
  return f.is<spl::Power>() ? Binding::Power : Binding::Atom;
}

/// Right in its first `length` bytes at least. Lists may be cut short after those.
std::string text_of(const Formula& formula, std::size_t length);

std::string operand_text(const Formula& f, Binding required, std::size_t length) {
  return binding_of(f) >= required ? text_of(f, length) : '(' + text_of(f, length) + ')';
}

/// Operators inside operators get parentheses even where precedence would do, as papers print them.
std::string infix(const spl::Operator& node, std::string_view sign, std::size_t length) {
  std::string text;
  for (const Formula& operand : node.operands) {
    if (text.size() > length) break;
    if (!text.empty()) text += sign;
    text += operand_text(operand, Binding::Power, length);
  }
  return text;
}

/// The entries in rows of `cols`, each in brackets.
template <class List>
std::string rows_text(const List& entries, Size cols, std::size_t length) {
  std::string text = "[";
  for (Size i = 0; i < count_of(entries) && text.size() <= length; ++i) {
    if (i > 0) text += i % cols == 0 ? "], [" : ", ";
    text += entries[i].text();
  }
  return text += ']';
}

std::string dft_text(Size n, Size root) {
  if (root == -1) return fmt::format("DFT({})", n);
  if (root == 1) return fmt::format("IDFT({})", n);
  return fmt::format("DFT({}, {})", n, root);
}

std::string transform_text(const spl::Transform& node) {
  if (node.extents.size() == 1) return fmt::format("{}({})", name_of(node.family), node.extents[0]);
  return fmt::format("{}([{}])", name_of(node.family), fmt::join(node.extents, ", "));
}

std::string twiddle_text(Size n, const spl::Twiddle& node) {
  const Size root = centred(node.root, node.order);
  if (node.order != n) return fmt::format("T({}, {}, {}, {})", n, node.m, root, node.order);
  return node.root == n - 1 ? fmt::format("T({}, {})", n, node.m)
                            : fmt::format("T({}, {}, {})", n, node.m, root);
}

std::string transposed_if(bool transposed, const std::string& text) {
  return transposed ? "Transpose(" + text + ')' : text;
}

std::string text_of(const Formula& formula, std::size_t length) {
  using fmt::format;
  const Size n = formula.rows();
  const Size cols = formula.cols();
  return formula.match(
      [&](const spl::Dft& node) { return dft_text(n, node.root); },
      [&](const spl::Transform& node) { return transform_text(node); },
      [&](const spl::Identity&) { return format("I({})", n); },
      [&](const spl::Reversal&) { return format("J({})", n); },
      [&](const spl::Stride& node) { return format("L({}, {})", n, node.stride); },
      [&](const spl::Rotation& node) {
        return format("Rotate({}, {})", n, centred(node.shift, n));
      },
      [&](const spl::Permutation& node) {
        return format("Perm([{}])", fmt::join(node.sources, ", "));
      },
      [&](const spl::Residues& node) {
        return transposed_if(node.transposed, format("Residues({}, {}, {}, {})", n / node.m, node.m,
                                                     node.outer, node.inner));
      },
      [&](const spl::Powers& node) {
        return transposed_if(node.transposed, format("Powers({}, {})", n, node.generator));
      },
      [&](const spl::Resize&) { return format("{}({}, {})", n > cols ? "Pad" : "Take", n, cols); },
      [&](const spl::Twiddle& node) { return twiddle_text(n, node); },
      [&](const spl::Phase& node) {
        return format("Phase({}, {}, [{}, {}, {}])", n, node.order,
                      centred(node.constant, node.order), centred(node.linear, node.order),
                      centred(node.quadratic, node.order));
      },
      [&](const spl::Diagonal& node) {
        return format("Diag({})", rows_text(node.entries, n, length));
      },
      [&](const spl::RunTimeDiagonal& node) {
        const std::string text = format("Diag({})", to_string(node.entries));
        return node.conjugated ? "Adjoint(" + text + ')' : text;
      },
      [&](const spl::RowSums& node) { return format("RowSums({})", text_of(node.matrix, length)); },
      [&](const spl::Butterfly&) { return std::string("F(2)"); },
      [&](const spl::Ones&) { return format("Ones({}, {})", n, cols); },
      [&](const spl::Matrix& node) {
        return format("Mat([{}])", rows_text(node.entries, cols, length));
      },
      [&](const spl::Circulant& node) {
        return format("Circulant({}, {})", n, rows_text(node.taps, n, length));
      },
      [&](const spl::Pack&) { return format("Pack({})", n); },
      [&](const spl::Unpack&) { return format("Unpack({})", cols); },
      [&](const spl::Conjugate&) { return format("Conj({})", n); },
      [&](const spl::RealPart&) { return format("RealPart({})", n); },
      [&](const spl::Fold& node) {
        const std::string text = format("Fold({}, {})", node.k, node.m);
        return node.transposed ? "Adjoint(" + text + ')' : text;
      },
      [&](const spl::Adjoint& node) {
        return format("Adjoint({})", text_of(node.operands[0], length));
      },
      [&](const spl::Product& node) { return infix(node, " * ", length); },
      [&](const spl::Tensor& node) { return infix(node, " (x) ", length); },
      [&](const spl::DirectSum& node) { return infix(node, " (+) ", length); },
      [&](const spl::Power& node) {
        return format("{}^{}", operand_text(node.operands[0], Binding::Atom, length),
                      node.exponent);
      },
      [&](const spl::Scaled& node) {
        return format("{} * {}", node.factor.factor_text(),
                      operand_text(node.operands[0], Binding::Power, length));
      },
      [&](const spl::Interleaved& node) {
        return format("RC({})", text_of(node.operands[0], length));
      },
      [&](const spl::Tagged& node) {
        return format("Tag({}, {})", text_of(node.operands[0], length),
                      to_string(node.schedule, ", "));
      });
}

}  // namespace

std::string to_string(const Formula& formula) { return text_of(formula, std::string::npos); }

std::string brief(const Formula& formula, std::size_t length) {
  const std::string text = text_of(formula, length);
  return text.size() <= length ? text : text.substr(0, length - 3) + "...";
}

}  // namespace volute
