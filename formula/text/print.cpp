#include "formula/text/print.hpp"
#include "formula/spl/run_time.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

namespace volute {
namespace {

/// How tightly the operator at the root of a formula binds.
enum class Binding { Addition, Product, Sum, Tensor, Power, Atom };

Binding binding_of(const Formula& f) {
  if (const auto* node = f.as<spl::Stack>(); node != nullptr && node->kind == spl::Stack::Kind::Sum)
    return Binding::Addition;
  if (f.is<spl::Product>() || f.is<spl::Scaled>()) return Binding::Product;
  if (f.is<spl::DirectSum>()) return Binding::Sum;
  if (f.is<spl::Tensor>()) return Binding::Tensor;
  return f.is<spl::Power>() ? Binding::Power : Binding::Atom;
}

struct Style {
  /// The text is right in so many bytes at least. Lists may be cut short after those.
  std::size_t length = std::string::npos;
  bool hashes_files = false;
};

std::string text_of(const Formula& formula, const Style& style);

std::string operand_text(const Formula& f, Binding required, const Style& style) {
  return binding_of(f) >= required ? text_of(f, style) : '(' + text_of(f, style) + ')';
}

/// Operators inside operators get parentheses even where precedence would do, as papers print them.
std::string infix(const spl::Operator& node, std::string_view sign, const Style& style) {
  std::string text;
  for (const Formula& operand : node.operands) {
    if (text.size() > style.length) break;
    if (!text.empty()) text += sign;
    text += operand_text(operand, Binding::Power, style);
  }
  return text;
}

/// The entries in rows of `cols`, each in brackets.
template <class List>
std::string rows_text(const List& entries, Size cols, const Style& style) {
  std::string text = "[";
  for (Size i = 0; i < count_of(entries) && text.size() <= style.length; ++i) {
    if (i > 0) text += i % cols == 0 ? "], [" : ", ";
    text += entries[i].text();
  }
  return text += ']';
}

/// `word` with the entries of a leaf, unless those have a name.
std::string listed_text(std::string_view word, const ScalarList& entries, Size cols,
                        const Style& style) {
  if (const std::optional<ScalarList::Spelling>& name = entries.spelling())
    return name->text + (style.hashes_files ? std::to_string(name->hash) : "");
  const std::string rows = rows_text(entries, cols, style);
  return fmt::format("{}({})", word, word == "Mat" ? '[' + rows + ']' : rows);
}

std::string stack_text(const spl::Stack& node, const Style& style) {
  const bool is_sum = node.kind == spl::Stack::Kind::Sum;
  std::string text;
  for (const Formula& block : node.operands) {
    const auto* multiple = block.as<spl::Scaled>();
    const bool minus =
        is_sum && !text.empty() && multiple != nullptr && multiple->factor.as_integer() == -1;
    if (!text.empty()) text += minus ? " - " : is_sum ? " + " : ", ";
    text += operand_text(minus ? multiple->operands[0] : block,
                         is_sum ? Binding::Product : Binding::Addition, style);
  }
  return is_sum ? text
                : fmt::format("{}Stack({})", node.kind == spl::Stack::Kind::Row ? 'H' : 'V', text);
}

std::string map_text(const spl::Map& node, const Shape& shape) {
  const std::string names = fmt::format("{}", fmt::join(node.names, ", "));
  return fmt::format(
      "Map({}, {}{} -> {})", shape.rows, shape.input == Domain::Complex ? "complex " : "",
      node.names.size() > 1 ? '(' + names + ')' : names, to_string(node.expression, node.names));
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

std::string text_of(const Formula& formula, const Style& style) {
  const Size n = formula.rows();
  const Size cols = formula.cols();
  return formula.match(
      [&](const spl::Dft& node) { return dft_text(n, node.root); },
      [&](const spl::Transform& node) { return transform_text(node); },
      [&](const spl::Identity&) { return fmt::format("I({})", n); },
      [&](const spl::Reversal&) { return fmt::format("J({})", n); },
      [&](const spl::Stride& node) { return fmt::format("L({}, {})", n, node.stride); },
      [&](const spl::Rotation& node) {
        return fmt::format("Rotate({}, {})", n, centred(node.shift, n));
      },
      [&](const spl::Permutation& node) {
        return fmt::format("Perm([{}])", fmt::join(node.sources, ", "));
      },
      [&](const spl::Residues& node) {
        return transposed_if(node.transposed, fmt::format("Residues({}, {}, {}, {})", n / node.m,
                                                          node.m, node.outer, node.inner));
      },
      [&](const spl::Powers& node) {
        return transposed_if(node.transposed, fmt::format("Powers({}, {})", n, node.generator));
      },
      [&](const spl::Resize& node) {
        if (node.first == 0) return fmt::format("{}({}, {})", n > cols ? "Pad" : "Take", n, cols);
        return transposed_if(n > cols, fmt::format("Slice({}, {}, {})", std::max(n, cols),
                                                   node.first, std::min(n, cols)));
      },
      [&](const spl::Twiddle& node) { return twiddle_text(n, node); },
      [&](const spl::Phase& node) {
        return fmt::format("Phase({}, {}, [{}, {}, {}])", n, node.order,
                           centred(node.constant, node.order), centred(node.linear, node.order),
                           centred(node.quadratic, node.order));
      },
      [&](const spl::Diagonal& node) { return listed_text("Diag", node.entries, n, style); },
      [&](const spl::RunTimeDiagonal& node) {
        const std::string text = fmt::format(
            "Diag({}{})",
            node.through ? operand_text(*node.through, Binding::Product, style) + " * " : "",
            to_string(node.entries));
        return node.conjugated ? "Adjoint(" + text + ')' : text;
      },
      [&](const spl::RowSums& node) {
        return fmt::format("RowSums({})", text_of(node.matrix, style));
      },
      [&](const spl::Butterfly&) { return std::string("F(2)"); },
      [&](const spl::Ones&) { return fmt::format("Ones({}, {})", n, cols); },
      [&](const spl::Matrix& node) { return listed_text("Mat", node.entries, cols, style); },
      [&](const spl::Circulant& node) {
        return fmt::format("Circulant({}, {})", n, rows_text(node.taps, n, style));
      },
      [&](const spl::Fir& node) {
        return fmt::format("FIR({}, {})", cols, rows_text(node.taps, cols, style));
      },
      [&](const spl::ChirpZ& node) {
        return fmt::format("CZT({}, {}, {}, {})", cols, n, node.first.text(), node.step.text());
      },
      [&](const spl::Map& node) { return map_text(node, formula.shape()); },
      [&](const spl::Stack& node) { return stack_text(node, style); },
      [&](const spl::Pack&) { return fmt::format("Pack({})", n); },
      [&](const spl::Unpack&) { return fmt::format("Unpack({})", cols); },
      [&](const spl::Conjugate&) { return fmt::format("Conj({})", n); },
      [&](const spl::RealPart&) { return fmt::format("RealPart({})", n); },
      [&](const spl::Fold& node) {
        const std::string text = fmt::format("Fold({}, {})", node.k, node.m);
        return node.transposed ? "Adjoint(" + text + ')' : text;
      },
      [&](const spl::Adjoint& node) {
        return fmt::format("Adjoint({})", text_of(node.operands[0], style));
      },
      [&](const spl::Product& node) { return infix(node, " * ", style); },
      [&](const spl::Tensor& node) { return infix(node, " (x) ", style); },
      [&](const spl::DirectSum& node) { return infix(node, " (+) ", style); },
      [&](const spl::Power& node) {
        return fmt::format("{}^{}", operand_text(node.operands[0], Binding::Atom, style),
                           node.exponent);
      },
      [&](const spl::Scaled& node) {
        return fmt::format("{} * {}", node.factor.factor_text(),
                           operand_text(node.operands[0], Binding::Power, style));
      },
      [&](const spl::Interleaved& node) {
        return fmt::format("RC({})", text_of(node.operands[0], style));
      },
      [&](const spl::Tagged& node) {
        return fmt::format("Tag({}, {})", text_of(node.operands[0], style),
                           to_string(node.schedule, ", "));
      });
}

}  // namespace

std::string to_string(const Formula& formula) { return text_of(formula, {}); }

std::string key_of(const Formula& formula) { return text_of(formula, {.hashes_files = true}); }

std::string brief(const Formula& formula, std::size_t length) {
  std::string text = text_of(formula, {length});
  if (text.size() <= length) return text;
  // The name of a file may have characters of several bytes.
  std::size_t end = length - 3;
  while ((static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return text.substr(0, end) + "...";
}

}  // namespace volute
