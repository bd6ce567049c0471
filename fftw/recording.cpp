#include "fftw/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <regex>

#include "driver/names.hpp"
#include "driver/options.hpp"
#include "formula/error.hpp"
#include "formula/stable_hash.hpp"
#include "formula/text/print.hpp"
#include "formula/text/read_file.hpp"
#include "formula/text/vocabulary.hpp"
#include "runtime/files.hpp"

namespace volute::fftw {
namespace {

/// The library is named after the file, if C allows that.
std::string head_for(const std::filesystem::path& manifest) {
  std::string name = std::regex_replace(manifest.stem().string(), std::regex("[^A-Za-z0-9]"), "_");
  try {
    check_library_name(name);
  } catch (const BadInput&) {
    name = "plans";
  }
  return fmt::format(
      "# What a program has planned. `volute lib` makes a library of it.\n"
      "version = 1\nname = \"{}\"\nfftw_api = true\n",
      name);
}

/// Throws BadInput unless the entries that are added to it would serve plans.
toml::table recordable_table(const std::string& text, const std::filesystem::path& manifest) {
  const auto refusal = [&](const std::string& cause, const std::string& hint) {
    return BadInput(fmt::format("cannot record into {}: {}", manifest.string(), cause), hint);
  };
  toml::table table;
  try {
    table = toml::parse(text);
  } catch (const toml::parse_error& fault) {
    throw refusal(fmt::format("line {}: {}", fault.source().begin.line, fault.description()),
                  "mend that line, or give the name of a new file");
  }
  if (table["fftw_api"].value_exact<bool>() != true)
    throw refusal("it is no manifest with FFTW's interface",
                  "put the line fftw_api = true at its top, or give the name of a new file");
  if (const toml::array* listed = table["transform"].as_array();
      table.contains("transform") &&
      (!table["transform"].is_array_of_tables() || listed->front().as_table()->is_inline()))
    throw refusal("its transforms are not tables of their own",
                  "start each with the line [[transform]]");
  for (const auto& [key, value] : table) {
    if (std::regex_match(
            std::string(key.str()),
            std::regex("norm|batch|split|in.place|ruletree|((in|out).)?(stride|dist)")))
      throw refusal(fmt::format("'{}' at its top would apply to the recorded plans too", key.str()),
                    "move that line to the transforms that it is for");
  }
  return table;
}

std::string layout_lines(const DataLayout& layout) {
  std::string lines;
  const auto add = [&](std::string_view key, const PerDimension& numbers) {
    lines += numbers.size() == 1 ? fmt::format("{} = {}\n", key, numbers.front())
                                 : fmt::format("{} = [{}]\n", key, fmt::join(numbers, ", "));
  };
  if (layout.transforms() > 1) add("batch", layout.batch);
  if (layout.in.stride != PerDimension(1)) add("in_stride", layout.in.stride);
  if (layout.out.stride != PerDimension(1)) add("out_stride", layout.out.stride);
  if (layout.transforms() > 1) add("in_dist", layout.in.distance);
  if (layout.transforms() > 1) add("out_dist", layout.out.distance);
  return lines + (layout.split ? "split = true\n" : "") +
         (layout.in_place ? "in_place = true\n" : "");
}

/// Equal entries have equal names, and no name of a look-up starts so.
std::string name_for(const std::string& formula, const std::string& layout) {
  constexpr std::size_t longest = 32;
  std::string words = std::regex_replace(formula, std::regex(R"((\(x\)|[^A-Z0-9])+)"), "_");
  words.pop_back();
  if (layout.empty() && words.size() <= longest) return "plan_" + words;
  if (words.size() > longest) words.resize(words.rfind('_', longest));
  return fmt::format("plan_{}_{:010x}", words, stable_hash(formula + layout) >> 24U);
}

bool has_precision(const toml::table& table, Precision precision) {
  const auto names_it = [&](const toml::node& node) {
    return lower_case(node.value_or(std::string())) == name_of(precision);
  };
  const toml::node* const given = table.get("precision");
  if (given == nullptr) return precision == Options().precision;
  const toml::array* const list = given->as_array();
  return list != nullptr ? std::any_of(list->begin(), list->end(), names_it) : names_it(*given);
}

bool is_blank(const std::string& text) {
  return text.find_first_not_of(" \t\r\n") == std::string::npos;
}

}  // namespace

void record(const std::filesystem::path& manifest, const Specification& specification,
            Precision precision) {
  const std::string formula = to_string(specification.formula),
                    layout = layout_lines(specification.layout), name = name_for(formula, layout);
  update_file(manifest, [&](const std::string& before) {
    std::string text = is_blank(before) ? head_for(manifest) : before;
    const toml::table table = recordable_table(text, manifest);
    const auto is_this_entry = [&](const toml::node& node) {
      const toml::table& entry = *node.as_table();
      return entry["name"] == name &&
             has_precision(entry.contains("precision") ? entry : table, precision);
    };
    const toml::array* const listed = table["transform"].as_array();
    if (listed != nullptr && std::any_of(listed->begin(), listed->end(), is_this_entry))
      return text;
    const std::string entry =
        fmt::format("{}\n[[transform]]\nname = \"{}\"\nformula = \"{}\"\nprecision = \"{}\"\n{}",
                    text.ends_with('\n') ? "" : "\n", name, formula, name_of(precision), layout);
    const char* const line_end = text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
    return text + std::regex_replace(entry, std::regex("\n"), line_end);
  });
}

void check_recordable(const std::filesystem::path& manifest) {
  require_writable(std::filesystem::absolute(manifest).parent_path());
  if (std::error_code ignored; !std::filesystem::exists(manifest, ignored)) return;
  if (const std::string text = read_file(manifest); !is_blank(text))
    recordable_table(text, manifest);
}

}  // namespace volute::fftw
