// The grammars of Volute's texts. They give plain trees with places, and know no names: what a tree
// means is decided elsewhere. All of Boost.Spirit stays behind this header.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace volute::syntax {

constexpr std::size_t max_text_bytes = std::size_t{16} << 20U;
constexpr int max_nesting = 200;

constexpr std::array<std::string_view, 10> subscript_digits{"₀", "₁", "₂", "₃", "₄",
                                                            "₅", "₆", "₇", "₈", "₉"};
constexpr std::array<std::string_view, 10> superscript_digits{"⁰", "¹", "²", "³", "⁴",
                                                              "⁵", "⁶", "⁷", "⁸", "⁹"};

enum class Kind {
  Number,       ///< `text` holds the literal
  Name,         ///< `text` holds the name
  Call,         ///< a name with arguments
  List,         ///< [a, b, …]
  Declaration,  ///< `text` holds a type, and the operands are a name and a list: real w[n]
  File,         ///< `text` holds a path: @mel.npy
  Lambda,  ///< `text` may hold a type, and the operands are names and an expression: (a, b) -> a*b
  Negation,   ///< -a
  Power,      ///< a^b
  Tensor,     ///< a ⊗ b ⊗ …
  DirectSum,  ///< a ⊕ b ⊕ …
  Product,    ///< a · b / c …
  Sum,        ///< a + b - c …
};

struct Expression {
  Kind kind = Kind::Number;
  /// The byte at which the expression starts.
  std::size_t offset = 0;
  std::string text;
  std::vector<Expression> operands;
  /// In a chain, the place of the operator before this operand, and whether that is `/` or `-`.
  std::size_t operator_offset = 0;
  bool inverse = false;
  /// In a product, whether no sign stands before this operand.
  bool juxtaposed = false;
};

/// Throws BadInput, located in the text, for a syntax error or a text past the limits.
Expression parse_expression(std::string_view text);

struct SignedNumber {
  std::size_t offset = 0;
  bool negative = false;
  std::string digits;
  /// Whether this is the imaginary part of the number before it.
  bool continues = false;
};

std::vector<SignedNumber> parse_number_list(std::string_view text, std::size_t start);

}  // namespace volute::syntax
