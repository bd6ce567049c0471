#include "search/wisdom/stored.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

namespace volute {
namespace {

BadInput at_line(toml::source_index line, const std::string& cause, const std::string& hint) {
  BadInput error(cause, hint);
  error.add_context(fmt::format("line {}", line));
  return error;
}

constexpr const char* repair_hint =
    "mend or remove that part, or restore the file from version control; Volute has not changed it";

}  // namespace

toml::table parse_stored(std::string_view text, std::string_view format, int newest) {
  toml::table table;
  try {
    table = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw at_line(error.source().begin.line,
                  fmt::format("the file is damaged: {}", error.description()), repair_hint);
  }
  if (table["format"].value<std::string>() != format) {
    throw at_line(1, fmt::format("this is not a file of the format '{}'", format),
                  "check the name of the file");
  }
  const double version = number_at(table, "version");
  if (version < 1 || version != std::floor(version))
    throw damaged(*table.get("version"), "the version must be a whole number from 1");
  if (version > newest) {
    throw at_line(
        table.get("version")->source().begin.line,
        fmt::format("the file has version {}, and this Volute reads up to {}", version, newest),
        "use a newer Volute");
  }
  return table;
}

std::string stored_head(std::string_view format, int version) {
  return fmt::format("format = '{}'\nversion = {}\n", format, version);
}

BadInput damaged(const toml::node& node, const std::string& cause) {
  return at_line(node.source().begin.line, cause, repair_hint);
}

std::string text_at(const toml::table& table, std::string_view key) {
  if (const std::optional<std::string> text = table[key].value_exact<std::string>()) return *text;
  throw damaged(table.contains(key) ? *table.get(key) : table,
                fmt::format("expected a text for '{}'", key));
}

double number_at(const toml::table& table, std::string_view key) {
  const std::optional<double> number = table[key].value<double>();
  if (number && std::isfinite(*number) && *number >= 0) return *number;
  throw damaged(table.contains(key) ? *table.get(key) : table,
                fmt::format("expected a number from 0 for '{}'", key));
}

std::string toml_text(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value(text), toml::format_flags::allow_literal_strings);
  return stream.str();
}

}  // namespace volute
