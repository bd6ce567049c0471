#include "codegen/c/writer.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "codegen/c/loop_variable.hpp"

namespace volute {
namespace {

/// A statement, cut at its integer literals.
struct Pattern {
  /// One more than there are integers.
  std::vector<std::string> texts{""};
  std::vector<std::string> integers;
};

Pattern pattern_of(std::string_view statement) {
  const auto in_token = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.';
  };
  Pattern pattern;
  for (const char* next = statement.begin(); next != statement.end();) {
    const std::string token(next,
                            std::max(next + 1, std::find_if_not(next, statement.end(), in_token)));
    next += token.size();
    const bool exponent =
        pattern.texts.back().ends_with("e+") || pattern.texts.back().ends_with("e-");
    if (!exponent && token.find_first_not_of("0123456789") == std::string::npos) {
      pattern.integers.push_back(token);
      pattern.texts.emplace_back();
    } else {
      pattern.texts.back() += token;
    }
  }
  return pattern;
}

}  // namespace

void CWriter::put(std::string_view line) {
  text_.append(2 * static_cast<std::size_t>(depth_), ' ');
  text_ += line;
  text_ += '\n';
}

void CWriter::close(int braces) {
  for (; braces > 0; --braces) {
    --depth_;
    put("}");
  }
}

void CWriter::comment(std::string_view text) { line("/* {} */", comment_safe(text)); }

void CWriter::array(std::string_view declaration, const std::vector<std::string>& items) {
  array(declaration, count_of(items), [&](Size i) { return items[i]; });
}

void CWriter::array(std::string_view declaration, Size count,
                    const std::function<std::string(Size)>& item) {
  constexpr std::size_t line_width = 98;
  open("{} =", declaration);
  std::string row;
  for (Size i = 0; i < count; ++i) {
    const std::string text = item(i);
    if (!row.empty() && row.size() + text.size() + 2 > line_width) put(std::exchange(row, {}));
    row += (row.empty() ? "" : " ") + text + ',';
  }
  put(row);
  --depth_;
  put("};");
}

void CWriter::rolled(const std::vector<std::string>& statements) {
  std::map<std::vector<std::string>, std::vector<std::vector<std::string>>> groups;
  for (const std::string& statement : statements) {
    Pattern pattern = pattern_of(statement);
    groups[pattern.texts].push_back(std::move(pattern.integers));
  }
  for (const auto& [texts, rows] : groups) {
    std::string statement = texts.front();
    std::vector<std::string> items(rows.size());
    int columns = 0;
    for (std::size_t i = 0; i + 1 < texts.size(); ++i) {
      const std::string& first = rows.front()[i];
      const bool varies =
          std::any_of(rows.begin(), rows.end(), [&](const auto& row) { return row[i] != first; });
      statement += (varies ? fmt::format("c[k][{}]", columns++) : first) + texts[i + 1];
      for (std::size_t k = 0; varies && k < rows.size(); ++k)
        items[k] += (columns == 1 ? "" : ", ") + rows[k][i];
    }
    open("for (int k = 0; k < {}; ++k)", columns == 0 ? 1 : rows.size());
    for (std::string& item : items) item = fmt::format("{{{}}}", item);
    if (columns > 0) array(fmt::format("static const long long c[][{}]", columns), items);
    for (std::size_t first = 0, last = 0; first < statement.size(); first = last + 1) {
      last = std::min(statement.find('\n', first), statement.size());
      put(statement.substr(first, last - first));
    }
    close();
  }
}

void CWriter::open_loop(const Loop& loop, bool variable_used, std::string_view first,
                        std::string_view last) {
  const Variable v = loop.variable;
  open("for (ptrdiff_t n{0} = {1}; n{0} < {2}; ++n{0})", v, first,
       last.empty() ? std::to_string(loop.trips()) : std::string(last));
  if (variable_used) put(declare_variable(loop));
}

void CWriter::openmp(std::string_view directive) {
  text_ += fmt::format("#ifdef _OPENMP\n#pragma omp {}\n#endif\n", directive);
}

std::string comment_safe(std::string_view text) {
  std::string safe;
  for (const char next : text) {
    const char last = safe.empty() ? ' ' : safe.back();
    if ((last == '*' && next == '/') || (last == '/' && next == '*') ||
        (last == '?' && next == '?'))
      safe += ' ';
    safe += next;
  }
  return safe;
}

}  // namespace volute
