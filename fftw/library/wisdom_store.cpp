#include "fftw/library/wisdom_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "formula/error.hpp"
#include "formula/text/print.hpp"

namespace volute::fftw {
namespace {

constexpr std::string_view last_words = "# The wisdom ends here.";
constexpr std::size_t most_wisdom_bytes = std::size_t{256} << 20;

}  // namespace

std::string wisdom_in(const std::function<int()>& next_character) {
  std::string text;
  for (bool has_begun = false; !text.ends_with(last_words) && text.size() < most_wisdom_bytes;) {
    const int character = next_character();
    if (character == EOF || character == 0) break;
    text += static_cast<char>(character);
    if (!has_begun && character == '(') break;
    has_begun = has_begun || std::isspace(static_cast<unsigned char>(character)) == 0;
  }
  return text;
}

const WisdomEntry* WisdomStore::find(const Problem& problem, const Effort& effort) const {
  const auto found =
      entries_.find({to_string(problem.specification.formula), options_text(problem)});
  return found != entries_.end() && found->second.effort().covers(effort) ? &found->second
                                                                          : nullptr;
}

void WisdomStore::put(WisdomEntry entry) {
  std::pair key(entry.formula, entry.options);
  entries_.insert_or_assign(std::move(key), std::move(entry));
}

void WisdomStore::import_text(const std::string& text, Precision precision) {
  std::vector<WisdomEntry> given = entries_in(text);
  const std::string start = fmt::format("--precision {} ", name_of(precision));
  const std::size_t foreign = std::erase_if(
      given, [&](const WisdomEntry& entry) { return !entry.options.starts_with(start); });
  if (foreign > 0 && given.empty())
    throw BadInput("the wisdom is for the other precision", "import it with the other function");
  for (WisdomEntry& entry : given) {
    const auto own = entries_.find({entry.formula, entry.options});
    if (own == entries_.end() || entry.effort().covers(own->second.effort())) put(std::move(entry));
  }
}

std::string WisdomStore::text() const {
  std::vector<WisdomEntry> all;
  all.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) all.push_back(entry);
  return fmt::format("{}\n{}\n", wisdom_text(all), last_words);
}

}  // namespace volute::fftw
