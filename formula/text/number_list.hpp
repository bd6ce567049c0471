// Vectors as text, for `volute apply`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formula/error.hpp"
#include "formula/spl/formula.hpp"

namespace volute {

/// Reads numbers such as `-1.5`, `2i` and `1+2j`. White space, commas, semicolons and brackets
/// separate them, `#` starts a comment, and rows of words at the top are a header. Throws BadInput
/// for anything else, and for what is ambiguous: commas that may be decimal ones, empty cells, and
/// a number alone in parentheses.
std::vector<Complex> parse_numbers(std::string_view text);

struct NumberArray {
  std::vector<Size> shape;
  /// In row-major order.
  std::vector<Complex> values;
  /// By their spelling.
  bool is_complex = false;
};

/// The same as one row, or `in_rows` as a matrix. A row is then a line, or an innermost pair of
/// brackets, or ends at a semicolon within one pair of brackets. Throws BadInput if rows differ in
/// length.
NumberArray parse_array(std::string_view text, bool in_rows);

BadInput too_many_entries();

/// The same for a formula's input, with the likely cause if their count is wrong.
std::vector<Complex> parse_input(std::string_view text, const Formula& formula);

/// The shortest text that gives the value back as doubles, such as `-2+2i`.
std::string number_text(const Complex& value, Domain domain);

}  // namespace volute
