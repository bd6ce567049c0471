#include "formula/text/notation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <regex>

#include "formula/text/print.hpp"
#include "formula/text/syntax.hpp"

namespace volute {
namespace {

using syntax::Expression;
using syntax::Kind;

std::string respelled(const std::string& digits,
                      const std::array<std::string_view, 10>& spellings) {
  std::string text;
  for (const char digit : digits) text += spellings.at(digit - '0');
  return text;
}

std::string latex_of(const Expression& e);

std::string latex_list(const std::vector<Expression>& items, std::string_view separator) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), latex_of);
  return fmt::format("{}", fmt::join(texts, separator));
}

std::string in_italics(const std::string& name) {
  return fmt::format(R"(\mathit{{{}}})", boost::replace_all_copy(name, "_", R"(\_)"));
}

std::string bracketed(const std::string& text) { return R"(\left()" + text + R"(\right))"; }

/// An operator inside another gets parentheses, as in the canonical text.
std::string latex_operand(const Expression& e) {
  const bool is_product = e.kind == Kind::Number && e.text.find_first_of("eE") != std::string::npos;
  return (e.kind <= Kind::List || e.kind == Kind::Power) && !is_product ? latex_of(e)
                                                                        : bracketed(latex_of(e));
}

std::string latex_matrix(const Expression& rows) {
  std::vector<std::string> lines;
  lines.reserve(rows.operands.size());
  for (const Expression& row : rows.operands) lines.push_back(latex_list(row.operands, " & "));
  return fmt::format(R"(\begin{{pmatrix}} {} \end{{pmatrix}})", fmt::join(lines, R"( \\ )"));
}

std::string latex_call(const Expression& e) {
  const std::string& name = e.text;
  const std::vector<Expression>& arguments = e.operands;
  if (name == "Mat" && arguments[0].kind == Kind::List) return latex_matrix(arguments[0]);
  const std::string first = latex_of(arguments[0]);
  if (name == "w")
    return fmt::format(R"(e^{{2\pi i \cdot {}/{}}})", latex_operand(arguments[1]), first);
  if (name == "sqrt") return fmt::format(R"(\sqrt{{{}}})", first);
  if (name == "Transpose" || name == "Adjoint")
    return fmt::format("{{{}}}^{}", first, name == "Adjoint" ? "*" : R"(\top)");
  if ((name == "L" || name == "T") && arguments.size() == 2)
    return fmt::format("{}^{{{}}}_{{{}}}", name, first, latex_of(arguments[1]));
  const std::string symbol = name.size() == 1 ? name : fmt::format(R"(\operatorname{{{}}})", name);
  const auto is_size = [](const Expression& argument) {
    return argument.kind == Kind::Number ||
           (argument.kind == Kind::Negation && argument.operands[0].kind == Kind::Number);
  };
  if (std::isupper(name[0]) != 0 && std::ranges::all_of(arguments, is_size))
    return fmt::format("{}_{{{}}}", symbol, latex_list(arguments, ","));
  const bool one_list = arguments.size() == 1 && arguments[0].kind == Kind::List;
  if (one_list && name != "Diag" && name != "Perm")
    return fmt::format("{}_{{{}}}", symbol, latex_list(arguments[0].operands, R"( \times )"));
  const bool bare = one_list && arguments[0].operands.size() > 1;
  return symbol + bracketed(latex_list(bare ? arguments[0].operands : arguments, ", "));
}

std::string latex_chain(const Expression& e) {
  std::string text;
  for (const Expression& operand : e.operands) {
    const bool plain = e.kind == Kind::Sum ? operand.kind != Kind::Sum
                                           : text.empty() && operand.kind == Kind::Negation;
    const std::string item = plain ? latex_of(operand) : latex_operand(operand);
    if (text.empty()) {
      text = item;
    } else if (e.kind == Kind::Product && operand.inverse) {
      text = fmt::format(R"(\frac{{{}}}{{{}}})", text, latex_of(operand));
    } else {
      text += e.kind == Kind::Tensor      ? R"( \otimes )"
              : e.kind == Kind::DirectSum ? R"( \oplus )"
              : e.kind == Kind::Product   ? R"( \cdot )"
              : operand.inverse           ? " - "
                                          : " + ";
      text += item;
    }
  }
  return text;
}

std::string latex_of(const Expression& e) {
  switch (e.kind) {
    case Kind::Number:
      return std::regex_replace(e.text, std::regex(R"([eE]\+?(-?\d+)(i?))"), R"($2 \cdot 10^{$1})");
    case Kind::Name:
      return e.text == "pi"                                                ? R"(\pi)"
             : e.text.size() == 1 || e.text.find('=') != std::string::npos ? e.text
                                                                           : in_italics(e.text);
    case Kind::File: return fmt::format(R"(\verb|@{}|)", e.text);
    case Kind::Lambda: {
      const std::string names = latex_list({e.operands.begin(), e.operands.end() - 1}, ", ");
      return fmt::format(R"({}{} \mapsto {})", e.text.empty() ? "" : R"(\text{complex}\ )",
                         e.operands.size() > 2 ? bracketed(names) : names,
                         latex_of(e.operands.back()));
    }
    case Kind::Call: return latex_call(e);
    case Kind::List: return R"(\left[)" + latex_list(e.operands, ", ") + R"(\right])";
    case Kind::Declaration:
      return fmt::format(R"({} \in \mathbb{{{}}}^{{{}}})", in_italics(e.operands[0].text),
                         e.text == "real" ? 'R' : 'C', latex_of(e.operands[1].operands[0]));
    case Kind::Negation: return '-' + latex_operand(e.operands[0]);
    case Kind::Power:
      return fmt::format("{{{}}}^{{{}}}", latex_operand(e.operands[0]), latex_of(e.operands[1]));
    default: return latex_chain(e);
  }
}

}  // namespace

std::string subscript(const std::string& digits) {
  return respelled(digits, syntax::subscript_digits);
}
std::string superscript(const std::string& digits) {
  return respelled(digits, syntax::superscript_digits);
}

// Both start from the canonical text, so a new word needs nothing here.
std::string unicode_text(const Formula& formula) {
  const std::string plain = to_string(formula);
  const std::regex sized(R"(\b([A-Z][A-Z1-8]*)\((\d+)\)|\b([LT])\((\d+), (\d+)\))");
  std::string text;
  auto rest = plain.begin();
  for (std::smatch match; std::regex_search(rest, plain.end(), match, sized);
       rest = match[0].second) {
    text += match.prefix();
    text += match[1].matched ? match.str(1) + subscript(match[2])
                             : match.str(3) + superscript(match[4]) + subscript(match[5]);
  }
  text.append(rest, plain.end());
  for (const auto& [ascii, sign] :
       {std::pair(" (x) ", " ⊗ "), std::pair(" (+) ", " ⊕ "), std::pair(" * ", " · ")})
    boost::replace_all(text, ascii, sign);
  return text;
}

std::string latex_text(const Formula& formula) {
  return latex_of(syntax::parse_expression(to_string(formula)));
}

std::string label_of(const Formula& formula) {
  constexpr std::size_t longest = 72;
  std::string text = to_string(formula);
  if (text.size() <= longest) return text;
  const char* kind = formula.is<spl::Product>()     ? "product"
                     : formula.is<spl::Tensor>()    ? "tensor product"
                     : formula.is<spl::DirectSum>() ? "direct sum"
                                                    : "matrix";
  return fmt::format("a {} of {} by {}", kind, formula.rows(), formula.cols());
}

}  // namespace volute
