#include "cli/winners.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/session_state.hpp"
#include "formula/text/print.hpp"
#include "search/wisdom/wisdom.hpp"

namespace volute::cli {
namespace {

std::optional<Ruletree> winner_for(const Problem& problem, const Session& session,
                                   bool names_objective) {
  const auto searches = session.winners.find(key_of(problem.specification.formula));
  if (searches == session.winners.end()) return std::nullopt;
  const auto found = searches->second.find(options_text(problem, false));
  if (found == searches->second.end()) {
    fmt::print(stderr, "note: a search was made with {}, but none with {}\n",
               searches->second.begin()->first, options_text(problem, false));
    return std::nullopt;
  }
  if (names_objective && found->second.objective != name_of(problem.objective)) return std::nullopt;
  return parse_ruletree(found->second.ruletree, problem.formula);
}

}  // namespace

bool overrules_winners(const std::string& option) {
  return option == "search" || option == "budget" || option == "evaluations" ||
         option == "wisdom" || option == "profile" || option == "rules";
}

Options options_with_winners(const std::vector<std::string>& arguments, Session& session) {
  std::vector<std::string> named;
  for (const std::string& word : arguments) {
    if (word.starts_with("--")) named.push_back(word.substr(2, word.find('=') - 2));
  }
  Options options = options_of(session);
  options.keep_winner = [&session](const Problem& problem, const SearchResult& result) {
    session.winners[key_of(problem.specification.formula)][options_text(problem, false)] = {
        std::string(name_of(problem.objective)), to_string(result.winner())};
  };
  if (std::ranges::any_of(named, overrules_winners)) return options;
  const bool names_objective = std::ranges::count(named, "objective") > 0;
  options.earlier_winner = [&session, names_objective](const Problem& problem) {
    return winner_for(problem, session, names_objective);
  };
  return options;
}

}  // namespace volute::cli
