#include "search/wisdom/wisdom.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "formula/text/read_file.hpp"
#include "runtime/files.hpp"
#include "runtime/toolchain/gpu.hpp"
#include "search/wisdom/stored.hpp"

namespace volute {
namespace {

constexpr std::string_view format = "volute-wisdom";
constexpr int version = 1;

constexpr std::array<std::string_view, 4> rigours{"estimate", "measure", "patient", "exhaustive"};

auto key_of(const WisdomEntry& entry) {
  return std::tie(entry.formula, entry.options, entry.processor, entry.compiler);
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  for (std::size_t first = 0, last = 0; first < text.size(); first = last) {
    last = std::min(text.find('\n', first), text.size() - 1) + 1;
    lines.push_back(text.substr(first, last - first));
  }
  return lines;
}

/// Whether it holds nothing but comments.
bool is_blank(const std::string& text) {
  const std::vector<std::string> lines = lines_of(text);
  return std::ranges::all_of(lines, [](const std::string& line) {
    return line.find_first_not_of(" \t\r\n") == line.find('#');
  });
}

/// An entry, with the places of its values by their keys.
struct StoredEntry {
  WisdomEntry entry;
  std::map<std::string, toml::source_region> places;
};

Effort effort_in(const toml::table& entry) {
  const auto* const rigour = std::ranges::find(rigours, text_at(entry, "rigour"));
  if (rigour == rigours.end())
    throw damaged(*entry.get("rigour"),
                  "the rigour must be estimate, measure, patient or exhaustive");
  Effort effort{static_cast<Rigour>(rigour - rigours.begin())};
  if (entry.contains("time_limit")) effort.time_limit = number_at(entry, "time_limit");
  return effort;
}

StoredEntry entry_of(const toml::node& node) {
  const toml::table* table = node.as_table();
  if (table == nullptr || table->is_inline())
    throw damaged(node, "each entry must start with a line [[entry]]");
  const auto optional_text = [&](std::string_view key) {
    return table->contains(key) ? text_at(*table, key) : "";
  };
  StoredEntry stored{{text_at(*table, "formula"), text_at(*table, "options"),
                      optional_text("processor"), optional_text("compiler"),
                      text_at(*table, "strategy"), std::nullopt, text_at(*table, "ruletree")},
                     {}};
  if (table->contains("cost") || !stored.entry.processor.empty())
    stored.entry.cost = number_at(*table, "cost");
  if (table->contains("rigour")) stored.entry.planner = effort_in(*table);
  // A setting has several spellings, and the key is the canonical one.
  if (std::string& formula = stored.entry.formula;
      formula.find("Tag(") != std::string::npos && formula.find('@') == std::string::npos)
    formula = to_string(parse_formula(formula));
  for (const auto& [key, value] : *table) stored.places[std::string(key.str())] = value.source();
  stored.entry.line = stored.places.at("ruletree").begin.line;
  return stored;
}

std::vector<StoredEntry> stored_entries(const std::string& text) {
  std::vector<StoredEntry> entries;
  const toml::table table = parse_stored(text, format, version);
  for (const auto& [key, node] : table) {
    if (key == "format" || key == "version") continue;
    if (key != "entry" || !node.is_array_of_tables())
      throw damaged(node, fmt::format("expected [[entry]], but found '{:.60}'", key.str()));
    for (const toml::node& each : *node.as_array()) entries.push_back(entry_of(each));
  }
  return entries;
}

std::vector<StoredEntry> parse_wisdom(const std::string& text,
                                      const std::filesystem::path& file) try {
  return is_blank(text) ? std::vector<StoredEntry>() : stored_entries(text);
} catch (BadInput& error) {
  error.add_context(file.string());
  throw;
}

/// The keys of an entry that has them, and their values as TOML.
std::vector<std::pair<std::string, std::string>> fields_of(const WisdomEntry& entry) {
  std::vector<std::pair<std::string, std::string>> fields;
  for (const auto& [key, text] : {std::pair{"formula", entry.formula},
                                  {"options", entry.options},
                                  {"processor", entry.processor},
                                  {"compiler", entry.compiler},
                                  {"strategy", entry.strategy}}) {
    if (!text.empty()) fields.emplace_back(key, toml_text(text));
  }
  if (entry.cost)
    fields.emplace_back("cost", entry.processor.empty() ? fmt::format("{:.0f}", *entry.cost)
                                                        : fmt::format("{:.4e}", *entry.cost));
  if (entry.planner) {
    const auto [rigour, time_limit] = *entry.planner;
    fields.emplace_back("rigour",
                        fmt::format("'{}'", rigours.at(static_cast<std::size_t>(rigour))));
    if (std::isfinite(time_limit))
      fields.emplace_back("time_limit", fmt::format("{:.16e}", time_limit));
  }
  fields.emplace_back("ruletree", toml_text(entry.ruletree));
  return fields;
}

constexpr const char* first_line = "# The ruletrees that Volute's searches have found.\n";

std::string text_of(const WisdomEntry& entry, const std::string& line_end) {
  std::string text = line_end + "[[entry]]" + line_end;
  for (const auto& [key, value] : fields_of(entry))
    text += fmt::format("{} = {}{}", key, value, line_end);
  return text;
}

std::string appended(std::string text, const WisdomEntry& entry) {
  const std::string end = text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
  if (text.empty()) text = first_line;
  if (is_blank(text)) text += (text.ends_with('\n') ? "" : end) + stored_head(format, version);
  return text + (text.ends_with('\n') ? "" : end) + text_of(entry, end);
}

/// Only the values of the result change, so comments stay.
std::string rewritten(const std::string& text, const StoredEntry& old, const WisdomEntry& entry) {
  std::vector<std::string> lines = lines_of(text);
  for (const auto& [key, value] : fields_of(entry)) {
    if (key != "strategy" && key != "cost" && key != "ruletree") continue;
    if (!old.places.contains(key)) {
      lines[old.places.at("formula").begin.line - 1].insert(0,
                                                            fmt::format("{} = {}\n", key, value));
      continue;
    }
    const toml::source_region& place = old.places.at(key);
    const std::string rest = lines[place.end.line - 1].substr(place.end.column - 1);
    std::fill(lines.begin() + place.begin.line, lines.begin() + place.end.line, "");
    lines[place.begin.line - 1].replace(place.begin.column - 1, std::string::npos, value + rest);
  }
  return std::accumulate(lines.begin(), lines.end(), std::string());
}

}  // namespace

WisdomEntry entry_for(const Problem& problem, const SearchResult& result) {
  const bool timed = result.unit == Unit::Seconds;
  const double cost = result.finalists.front().cost;
  return {to_string(problem.specification.formula),
          options_text(problem),
          timed ? machine_name(problem.target) : "",
          result.compiler,
          std::string(name_of(result.strategy)),
          result.unit == Unit::PredictedCycles ? std::nullopt
                                               : std::optional(timed ? cost : std::floor(cost)),
          to_string(result.winner())};
}

std::string wisdom_text(const std::vector<WisdomEntry>& entries) {
  std::string text = first_line + stored_head(format, version);
  for (const WisdomEntry& entry : entries) text += text_of(entry, "\n");
  return text;
}

std::vector<WisdomEntry> entries_in(const std::string& text) {
  std::vector<WisdomEntry> entries;
  for (StoredEntry& stored : stored_entries(text)) entries.push_back(std::move(stored.entry));
  return entries;
}

std::string options_text(const Problem& problem, bool with_objective, std::string_view isas) {
  const Specification& specification = problem.specification;
  const DataLayout& layout = specification.layout;
  // On a GPU the batch is an argument, and no part of the code.
  const bool gpu = problem.target.is_gpu();
  std::string text =
      fmt::format("--precision {} --{} {}", name_of(problem.target.precision),
                  gpu ? "target" : "isa", isas.empty() ? problem.target.isa->name : isas);
  if (const std::string_view name = problem.target.machine->gpu.name; name != Gpu().name)
    text += fmt::format(" --gpu {}", name);
  if (problem.target.threads > 1) text += fmt::format(" --threads {}", problem.target.threads);
  if (with_objective && problem.objective != Objective::Time)
    text += fmt::format(" --objective {}", name_of(problem.objective));
  if (layout.shift && layout.shift->bits != layout.shift->safe_bits())
    text += fmt::format(" --shift {}", layout.shift->bits);
  if (specification.norm != Norm::None)
    text += fmt::format(" --norm {}", name_of(specification.norm));
  const bool batched = layout.transforms() > 1;
  if (batched && !gpu) text += fmt::format(" --batch {}", fmt::join(layout.batch, ","));
  const auto add = [&](std::string_view side, const Spacing& spacing, const ArrayMap& map) {
    if (spacing.stride != PerDimension(1))
      text += fmt::format(" --{}-stride {}", side, fmt::join(spacing.stride, ","));
    if ((batched || gpu) && !map.has_default_distances())
      text += fmt::format(" --{}-dist {}", side, fmt::join(spacing.distance, ","));
  };
  add("in", layout.in, problem.arrays.in);
  add("out", layout.out, problem.arrays.out);
  if (!layout.inputs.empty()) text += fmt::format(" --inputs {}", fmt::join(layout.inputs, ","));
  if (layout.in_type) text += fmt::format(" --in-type {}", name_of(*layout.in_type));
  if (layout.out_type) text += fmt::format(" --out-type {}", name_of(*layout.out_type));
  return text + (layout.split ? " --split" : "") + (layout.in_place ? " --in-place" : "");
}

Wisdom::Wisdom(std::filesystem::path file) : file_(std::move(file)) {
  std::error_code error;
  if (!std::filesystem::exists(file_, error)) return;
  for (StoredEntry& stored : parse_wisdom(read_file(file_), file_))
    entries_.push_back(std::move(stored.entry));
}

std::vector<WisdomEntry> Wisdom::entries_for(const Problem& problem) const {
  const std::string formula = to_string(problem.specification.formula),
                    options = options_text(problem), host = machine_name(problem.target);
  std::vector<WisdomEntry> found;
  std::ranges::copy_if(entries_, std::back_inserter(found), [&](const WisdomEntry& entry) {
    return entry.formula == formula && entry.options == options;
  });
  const auto rank = [&](const WisdomEntry& entry) {
    return std::tuple(!entry.cost, entry.processor != host, entry.cost);
  };
  std::ranges::stable_sort(
      found, [&](const WisdomEntry& a, const WisdomEntry& b) { return rank(a) < rank(b); });
  return found;
}

Ruletree Wisdom::ruletree_of(const WisdomEntry& entry, const Problem& problem) const {
  try {
    return parse_ruletree(entry.ruletree, problem.formula);
  } catch (BadInput& error) {
    error.add_context(fmt::format("{}: line {}", file_.string(), entry.line));
    throw;
  }
}

void Wisdom::record(const Problem& problem, const SearchResult& result) {
  const WisdomEntry entry = entry_for(problem, result);

  // An entry that was read has lost the final, whatever cost it claims. One that another process
  // has added since can only be judged by its cost.
  const auto is_beaten = [&](const WisdomEntry& old) {
    const auto is_it = [&](const WisdomEntry& rival) {
      return key_of(rival) == key_of(old) && rival.ruletree == old.ruletree;
    };
    return old.ruletree != entry.ruletree &&
           (std::ranges::any_of(entries_, is_it) || !old.cost || entry.cost < old.cost);
  };
  const auto updated = [&](const std::string& text) {
    for (const StoredEntry& stored : parse_wisdom(text, file_)) {
      const WisdomEntry& old = stored.entry;
      // Any measurement is better than a prediction.
      if (!entry.cost && old.cost && old.formula == entry.formula && old.options == entry.options)
        return text;
      if (key_of(old) == key_of(entry))
        return is_beaten(old) ? rewritten(text, stored, entry) : text;
    }
    return appended(text, entry);
  };
  update_file(file_, [&](const std::string& text) {
    std::string after = updated(text);
    parse_wisdom(after, file_);  // What is written can be read again, however the file was edited.
    return after;
  });
  entries_.push_back(entry);
}

}  // namespace volute
