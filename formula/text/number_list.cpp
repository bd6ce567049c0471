#include "formula/text/number_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "formula/error.hpp"
#include "formula/number/decimal.hpp"
#include "formula/text/number_table.hpp"
#include "formula/text/print.hpp"
#include "formula/text/syntax.hpp"

namespace volute {
namespace {

std::string part_text(const Real& part) {
  const auto rounded = static_cast<double>(part);
  const bool fits = part == 0 || (std::isfinite(rounded) && rounded != 0) || !is_finite(part);
  return fits ? fmt::format("{}", rounded + 0.0) : to_string(part, 17);
}

/// Where the rows of words at the top end, if anything follows them.
std::size_t end_of_header(std::string_view text) {
  constexpr std::size_t longest_row = 4096;
  const std::regex starts_value(
      R"((^|[,;\t])[\s"([{]*([-+.\d]|−|–|(i|j|nan|na|inf|infinity)\s*($|[-+,;\s\])])))",
      std::regex::icase);
  std::size_t end = text.starts_with("\uFEFF") ? 3 : 0;
  for (std::size_t next = text.find_first_of("\r\n", end); next != std::string_view::npos;
       next = text.find_first_of("\r\n", end)) {
    const std::string_view row = text.substr(end, next - end),
                           code = row.substr(0, std::min(row.find('#'), longest_row));
    if (std::regex_search(code.begin(), code.end(), starts_value)) break;
    end = next + 1;
  }
  return text.find_first_not_of(" \t\r\n", end) == std::string_view::npos ? 0 : end;
}

bool is_digit_at(std::string_view text, std::size_t place) {
  return place < text.size() && text[place] >= '0' && text[place] <= '9';
}

/// Whether only a comma parts this number from digits before it.
bool follows_comma(std::string_view text, const syntax::SignedNumber& number) {
  const std::size_t at = number.offset;
  return at >= 2 && text[at - 1] == ',' && is_digit_at(text, at - 2) && is_digit_at(text, at);
}

/// 1,5 may be two numbers or one. It is taken for two, unless something else speaks for one.
void refuse_decimal_commas(std::string_view text, std::size_t start,
                           const std::vector<syntax::SignedNumber>& numbers) {
  const bool has_brackets = text.find_first_of("[({", start) != std::string_view::npos;
  const auto parted_otherwise = [&](std::size_t i) {
    if (i == 0 || i >= numbers.size() || numbers[i].continues) return false;
    const std::string_view gap =
        text.substr(numbers[i - 1].offset, numbers[i].offset - numbers[i - 1].offset);
    return gap.find_first_of(",\r\n") == std::string_view::npos;
  };
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::size_t at = numbers[i].offset, end = at + numbers[i].digits.size();
    if (!follows_comma(text, numbers[i])) continue;
    const bool zero_first = text[at] == '0' && is_digit_at(text, at + 1),
               quoted = text.substr(std::min(end, text.size())).starts_with('"');
    if (!zero_first && !quoted &&
        (has_brackets || !(parted_otherwise(i - 1) || parted_otherwise(i + 1))))
      continue;
    BadInput error("this comma may part two numbers, or be a decimal comma or a mark of thousands",
                   "write numbers as in 1234.5, and put a space after a comma that parts two");
    error.locate(text, at - 1);
    throw error;
  }
}

/// In accounts and spreadsheets, (2.25) is -2.25. Python writes (1+2j) and (2.25,).
void refuse_bracketed_amounts(std::string_view text,
                              const std::vector<syntax::SignedNumber>& numbers) {
  for (const syntax::SignedNumber& number : numbers) {
    if (number.offset == 0 || number.digits.ends_with('i') || number.digits.ends_with('j'))
      continue;
    const std::size_t before = text.find_last_not_of(" \t", number.offset - 1);
    if (before == std::string_view::npos || text[before] != '(') continue;
    // It may have marks of thousands.
    std::size_t end = number.offset + number.digits.size();
    while (text.substr(end).starts_with(',') && is_digit_at(text, end + 1) &&
           is_digit_at(text, end + 2) && is_digit_at(text, end + 3) && !is_digit_at(text, end + 4))
      end = std::min(text.find_first_not_of("0123456789.", end + 1), text.size());
    const std::size_t after = text.find_first_not_of(" \t", end);
    if (after == std::string_view::npos || text[after] != ')') continue;
    BadInput error("a number in parentheses may be a negative one, as in accounts",
                   fmt::format("write it as -{0:.40} or as {0:.40}",
                               text.substr(number.offset, end - number.offset)));
    error.locate(text, before);
    throw error;
  }
}

/// The values in each row. NumPy breaks long rows into lines, so brackets count before those.
Size row_length(std::string_view text, const std::vector<syntax::SignedNumber>& parts) {
  const auto gap_before = [&](std::size_t i) {
    return text.substr(parts[i - 1].offset, parts[i].offset - parts[i - 1].offset);
  };
  const auto has_sign = [](std::string_view gap, const char* signs) {
    return gap.substr(0, gap.find('#')).find_first_of(signs) != std::string_view::npos;
  };
  const std::string_view opening = text.substr(0, parts.front().offset);
  const char* ends =
      has_sign(opening.substr(opening.find_last_of("\r\n") + 1), "[{") ? ";\r\n" : "\r\n";
  for (std::size_t i = 1; i < parts.size(); ++i) ends = has_sign(gap_before(i), "]}") ? "]}" : ends;
  Size first = 0, length = 0, rows = 0;
  std::size_t start = parts.front().offset;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    length += parts[i].continues ? 0 : 1;
    if (i + 1 < parts.size() && gap_before(i + 1).find_first_of(ends) == std::string_view::npos)
      continue;
    if (rows++ == 0) first = length;
    if (length != first) {
      BadInput error(
          fmt::format("row {} has {} entries, but row 0 has {}", rows - 1, length, first),
          "all rows of a matrix must have one length");
      error.locate(text, start);
      throw error;
    }
    length = 0;
    start = i + 1 < parts.size() ? parts[i + 1].offset : start;
  }
  return first;
}

std::string cause_of_count(std::string_view text, Size wanted) {
  const std::vector<syntax::SignedNumber> parts =
      syntax::parse_number_list(text, end_of_header(text));
  Size count = 0, after_commas = 0, imaginary = 0;
  for (const syntax::SignedNumber& part : parts) {
    count += part.continues ? 0 : 1;
    after_commas += follows_comma(text, part) ? 1 : 0;
    imaginary +=
        !part.continues && (part.digits.ends_with('i') || part.digits.ends_with('j')) ? 1 : 0;
  }
  if (imaginary > 0 && count - imaginary <= wanted && count > wanted)
    return "1 +2i is two values; write one as 1+2i or 1 + 2i";
  if (count == 2 * wanted) {
    return fmt::format(
        "that is twice as many: write real and imaginary parts as one value, such as 1+2i, and "
        "leave out a column of indices{}",
        after_commas > 0 ? "; a decimal comma has to be a point" : "");
  }
  if (count - after_commas == wanted)
    return "a comma parts two values, so a decimal comma has to be a point";
  if (count < wanted && has_empty_row(text, end_of_header(text)))
    return "an empty row or an empty cell is no value; write 0 for a zero";
  // A first value that is mistyped or missing is the last row of the header.
  std::string_view row = text.substr(0, end_of_header(text));
  row = row.substr(0, row.find_last_not_of(" \t\r\n") + 1);
  row.remove_prefix(row.find_last_of("\r\n") + 1);
  if (row.starts_with("\uFEFF")) row.remove_prefix(3);
  if (count < wanted && row == "\"\"") return "an empty cell is no value; write 0 for a zero";
  if (count < wanted && !row.empty() && !row.starts_with('#'))
    return fmt::format("the row '{:.40}' is no number, and was taken for a header", row);
  return "separate values with spaces, commas or line breaks, and write a complex one as 1+2i";
}

}  // namespace

std::vector<Complex> parse_input(std::string_view text, const Formula& formula) {
  std::vector<Complex> x = parse_numbers(text);
  if (count_of(x) == formula.cols()) return x;
  throw BadInput(fmt::format("{} takes {} values, but {} were given", brief(formula),
                             formula.cols(), x.size()),
                 cause_of_count(text, formula.cols()));
}

std::vector<Complex> parse_numbers(std::string_view text) {
  return parse_array(text, false).values;
}

BadInput too_many_entries() {
  return {"there are too many entries", "a file may have at most 2^22"};
}

NumberArray parse_array(std::string_view text, bool in_rows) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw BadInput("the numbers are in UTF-16", "save them as UTF-8");
  refuse_error_cells(text);
  const std::size_t start = end_of_header(text);
  const std::vector<syntax::SignedNumber> parts = syntax::parse_number_list(text, start);
  refuse_bracketed_amounts(text, parts);
  refuse_decimal_commas(text, start, parts);
  refuse_empty_cells(text, start);
  const std::string_view header = text.substr(0, std::min<std::size_t>(start, 4096));
  const std::regex more_than_values(R"x((^|\n|\xBF)"?(re(al)?"? *[,;\t] *"?im|index"? *[,;\t]))x",
                                    std::regex::icase);
  if (std::regex_search(header.begin(), header.end(), more_than_values))
    throw BadInput("the header speaks of columns of parts or of indices",
                   "give each value once, and a complex one as 1+2i");
  NumberArray array;
  std::vector<Complex>& numbers = array.values;
  for (const syntax::SignedNumber& number : parts) {
    try {
      const Scalar literal = Scalar::literal(number.digits);
      array.is_complex = array.is_complex || literal.is_complex();
      Complex value = literal.value();
      if (number.negative) value = -value;
      if (number.continues) {
        numbers.back() += value;
      } else {
        numbers.push_back(value);
      }
    } catch (BadInput& error) {
      error.locate(text, number.offset);
      throw;
    }
  }
  const Size count = count_of(numbers), cols = in_rows && count > 0 ? row_length(text, parts) : 0;
  array.shape = cols > 0 ? std::vector{count / cols, cols} : std::vector{count};
  return array;
}

std::string number_text(const Complex& value, Domain domain) {
  const Real re = value.real(), im = value.imag();
  if (domain == Domain::Real || im == 0) return part_text(re);
  return fmt::format("{}{}{}i", part_text(re), im < 0 ? '-' : '+', part_text(abs(im)));
}

}  // namespace volute
