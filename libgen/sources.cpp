// The sources of a library. A linker takes whole files out of a static library, so each holds only
// what is needed together.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/c/emit_header.hpp"
#include "codegen/c/prelude.hpp"
#include "codegen/cuda/emit_cuda.hpp"
#include "codegen/mpi/emit_mpi.hpp"
#include "formula/stable_hash.hpp"
#include "libgen/files.hpp"
#include "runtime/parallel.hpp"

namespace volute {
namespace {

/// A shorter routine is better inlined than shared.
constexpr std::size_t shortest_shared_body = 400;

/// Of a definition, in all functions.
struct Usage {
  Definitions::Use use;
  std::set<std::string> users;
  /// The tables that are the start of this one, which it stands for.
  std::vector<Definition> starts;
};

using Usages = std::map<Definition, Usage>;

bool has_own_c_code(const Function& function) {
  return !function.is_inline && !function.code().target.is_gpu();
}

void add_use(Usage& usage, const Definitions::Use& use, const std::set<std::string>& users) {
  if (usage.users.empty()) usage.use.comment = use.comment;
  usage.use.count += use.count;
  usage.use.conditions.insert(use.conditions.begin(), use.conditions.end());
  usage.users.insert(users.begin(), users.end());
}

/// In the order of their contents, a table that starts others comes just before one of them.
void merge_tables_with_their_starts(Usages& all) {
  std::vector<Usages::iterator> tables;
  for (auto each = all.begin(); each != all.end(); ++each) {
    if (!each->first.contents.empty()) tables.push_back(each);
  }
  std::ranges::stable_sort(tables, {}, [](Usages::iterator each) {
    return std::tie(each->first.attribute, each->first.type, each->first.contents,
                    each->first.length);
  });
  for (std::size_t i = 0; i + 1 < tables.size(); ++i) {
    const auto& [start, own] = *tables[i];
    auto& [whole, usage] = *tables[i + 1];
    if (start.attribute != whole.attribute || start.type != whole.type ||
        start.length > whole.length ||
        std::ranges::mismatch(start.contents, whole.contents).in1 != start.contents.end())
      continue;
    add_use(usage, own.use, own.users);
    usage.starts = own.starts;
    usage.starts.push_back(start);
    all.erase(tables[i]);
  }
}

/// The definitions that occur more than once.
Usages repeated_definitions(const std::vector<Function>& functions) {
  std::vector<Definitions> each(functions.size());
  for_each_in_parallel(functions.size(), [&](std::size_t i) {
    if (has_own_c_code(functions[i])) emit_code(functions[i], each[i]);
  });
  Usages all;
  for (std::size_t i = 0; i < functions.size(); ++i) {
    for (const auto& [definition, use] : each[i].uses())
      add_use(all[definition], use, {functions[i].name});
  }
  merge_tables_with_their_starts(all);
  std::erase_if(all, [](const auto& item) {
    const auto& [definition, usage] = item;
    return usage.use.count < 2 ||
           (definition.contents.empty() && definition.body.size() < shortest_shared_body);
  });
  return all;
}

/// It follows from the text, so it stays when the library changes elsewhere.
std::string hashed_name(const std::string& library, std::string_view kind, std::string_view text) {
  return fmt::format("{}_{}_{:012x}", library, kind, stable_hash(text) >> 16U);
}

std::string either_of(const std::set<std::string>& conditions) {
  if (conditions.contains("") || conditions.size() == 1) return *conditions.begin();
  return fmt::format("({})", fmt::join(conditions, ") || ("));
}

std::vector<File> shared_sources(const std::string& library, const Usages& usages,
                                 const Definitions::Names& names) {
  // By their users, and then by their condition and their preamble.
  std::map<std::set<std::string>, std::map<std::pair<std::string, std::string>, CWriter>> groups;
  for (const auto& [definition, usage] : usages) {
    CWriter& writer = groups[usage.users][{either_of(usage.use.conditions), definition.preamble}];
    if (!usage.use.comment.empty()) writer.comment(usage.use.comment);
    writer.verbatim(definition.declaration(names.at(definition)) +
                    definition.text("", names.at(definition)));
  }
  std::vector<File> files;
  for (const auto& [users, sections] : groups) {
    const std::string list = fmt::format("{}", fmt::join(users, "\n *   "));
    std::string text;
    for (const auto& [key, writer] : sections) {
      const auto& [condition, preamble] = key;
      text += condition.empty()
                  ? preamble + writer.text()
                  : fmt::format("#if {}\n{}{}#endif\n\n", condition, preamble, writer.text());
    }
    files.push_back({hashed_name(library, "shared", list) + ".c",
                     fmt::format("/* What occurs more than once in:\n *   {}\n */\n{}", list,
                                 with_prelude(text))});
  }
  return files;
}

File function_source(const Function& function, const Definitions::Names& shared) {
  if (function.code().target.is_gpu())
    return {function.name + ".cu", origin_of(function) + emit_cuda_code(function)};
  Definitions definitions(&shared);
  return {function.name + ".c",
          origin_of(function) +
              (function.is_inline ? "" : with_prelude(emit_code(function, definitions)))};
}

File lookup_file(const Library& library, const std::string& name) {
  CWriter writer;
  writer.open("{0}_fn {0}(size_t n)", name);
  writer.open("switch (n)");
  for (const auto& [size, number] : library.lookups.at(name))
    writer.line("case {}: return {};", size, library.functions[number].name);
  writer.line("default: return NULL;");
  writer.close(2);
  return {name + ".c", writer.text()};
}

File work_lookup_file(const Library& library, const std::string& name) {
  CWriter writer;
  writer.open("{0}_work_fn {0}_work(size_t n, size_t *work_bytes)", name);
  writer.open("switch (n)");
  for (const auto& [size, number] : library.lookups.at(name)) {
    const std::string& function = library.functions[number].name;
    writer.line("case {}:", size);
    writer.line("  if (work_bytes) *work_bytes = {}_WORK_BYTES;", macro_prefix(function));
    writer.line("  return {0}_init() == 0 ? {0}_work : NULL;", function);
  }
  writer.line("default: return NULL;");
  writer.close(2);
  return {name + "_work.c", writer.text()};
}

File shift_lookup_file(const Library& library, const std::string& name) {
  CWriter writer;
  writer.open("int {}_shift(size_t n)", name);
  writer.open("switch (n)");
  for (const auto& [size, number] : library.lookups.at(name))
    writer.line("case {}: return {}_SHIFT;", size, macro_prefix(library.functions[number].name));
  writer.line("default: return -1;");
  writer.close(2);
  return {name + "_shift.c", writer.text()};
}

}  // namespace

std::vector<File> sources_of(const Library& library) {
  const Usages usages = repeated_definitions(library.functions);
  Definitions::Names names;
  for (const auto& [definition, usage] : usages) {
    names[definition] = hashed_name(library.name, definition.type == "void" ? "stage" : "table",
                                    definition.preamble + definition.text("", ""));
    for (const Definition& start : usage.starts) names[start] = names[definition];
  }

  std::vector<File> files(library.functions.size());
  for_each_in_parallel(files.size(), [&](std::size_t i) {
    files[i] = function_source(library.functions[i], names);
  });
  for (const DistributedFunction& function : library.distributed)
    files.push_back({function.name + ".c", origin_of(function) + emit_mpi_code(function)});
  for (const auto& [name, members] : library.lookups) {
    files.push_back(lookup_file(library, name));
    const Target& target = library.functions[members.begin()->second].code().target;
    if (!target.is_gpu()) files.push_back(work_lookup_file(library, name));
    if (target.is_fixed_point()) files.push_back(shift_lookup_file(library, name));
  }
  for (File& file : shared_sources(library.name, usages, names)) files.push_back(std::move(file));
  return files;
}

}  // namespace volute
