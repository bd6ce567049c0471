#include "driver/variants.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "formula/error.hpp"
#include "formula/text/vocabulary.hpp"

namespace volute {
namespace {

std::string trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(space) + 1));
}

/// By the name of the instruction set. Empty if the text is one ruletree.
std::map<std::string, std::string> listed_ruletrees(std::string_view text) {
  std::map<std::string, std::string> listed;
  if (text.find('=') >= text.find(':')) return listed;
  for (const std::string& item : items_of_list(text, ';')) {
    const std::size_t sign = item.find('=');
    if (sign >= item.find(':'))
      throw BadInput(fmt::format("'{:.40}' in --ruletree names no instruction set and tree", item),
                     "write each item of the list as ISA=ruletree");
    const std::string isa(find_isa(lower_case(trimmed(item.substr(0, sign)))).name);
    if (!listed.emplace(isa, item.substr(sign + 1)).second)
      throw BadInput(fmt::format("--ruletree has two trees for {}", isa),
                     "give one for each instruction set");
  }
  return listed;
}

/// `portable` stands for more instruction sets as time goes on, so a list need not have them all.
/// One that it lacks gets the default, or in fixed point the scalar code's tree, and so its bits.
std::optional<std::string> ruletree_for(const Isa& isa, const Options& options) {
  const std::string& text = options.ruletree.value();
  const std::map<std::string, std::string> listed = listed_ruletrees(text);
  if (listed.empty()) return text;
  const auto found = listed.find(std::string(isa.name));
  if (found != listed.end()) return found->second;
  if (options.isa == "portable" && isa.architecture)
    return is_fixed_point(options.precision) ? std::optional(listed.at("scalar")) : std::nullopt;
  throw BadInput(fmt::format("--ruletree has no tree for {}", isa.name),
                 fmt::format("add ';{}=' and a ruletree, or give one ruletree for all", isa.name));
}

}  // namespace

std::vector<std::string> items_of_list(std::string_view text, char separator) {
  std::vector<std::string> items;
  bool quoted = false;
  for (std::size_t first = 0, last = 0; last <= text.size(); ++last) {
    if (last < text.size() && text[last] == '"') quoted = !quoted;
    if (last < text.size() && (quoted || text[last] != separator)) continue;
    if (std::string item = trimmed(text.substr(first, last - first)); !item.empty())
      items.push_back(std::move(item));
    first = last + 1;
  }
  return items;
}

std::vector<Options> options_of_variants(const Options& options) {
  if (options.target == Backend::Cuda) return {options};
  const std::vector<const Isa*> isas = find_isas(options.isa, options.precision);
  const bool timed =
      options.objective == Objective::Time && is_timed(options.search.value_or(Strategy::Model));
  // Where a processor runs vector code, the scalar variant is not meant for it.
  const auto is_searched = [&](const Isa* isa) {
    return !timed || isa == &pick_for_host(isas) ||
           (runs_here(*isa, isas) && isa->vector_bytes > 0);
  };
  std::vector<Options> variants;
  for (const Isa* isa : isas) {
    Options& variant = variants.emplace_back(options);
    variant.isa = isa->name;
    variant.budget_seconds /= static_cast<double>(std::ranges::count_if(isas, is_searched));
    if (options.ruletree) variant.ruletree = ruletree_for(*isa, options);
    // Wisdom has entries for the processors that searched, so only this one's is worth a note.
    if (!timed && isa != &pick_for_host(isas)) variant.note = nullptr;
    if (is_searched(isa)) continue;
    variant.search.reset();
    if (options.note && !isa->on_host())
      options.note(fmt::format("this processor cannot run {} code, so that variant is not timed",
                               isa->name));
  }
  return variants;
}

std::string ruletrees_text(const std::vector<Options>& variants,
                           const std::vector<Ruletree>& trees) {
  if (trees.size() == 1) return to_string(trees.front());
  std::vector<std::string> items;
  for (std::size_t i = 0; i < trees.size(); ++i)
    items.push_back(variants[i].isa + '=' + to_string(trees[i]));
  return fmt::format("{}", fmt::join(items, ";"));
}

}  // namespace volute
