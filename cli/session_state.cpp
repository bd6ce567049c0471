#include "cli/session_state.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "cli/report.hpp"
#include "driver/choose.hpp"
#include "formula/error.hpp"
#include "formula/text/notation.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "formula/text/vocabulary.hpp"

namespace volute::cli {
namespace {

bool is_name(const std::string& word) {
  return std::regex_match(word, std::regex(R"([A-Za-z_]\w{0,99})"));
}
bool is_constant(const std::string& word) {
  return word == "i" || word == "j" || lower_case(word) == "pi";
}

}  // namespace

Formula current_of(const Session& session) {
  if (session.formulas.empty())
    throw BadInput("there is no formula yet", "type one, such as DFT(8)");
  return parse_formula(session.formulas.back());
}

Options options_of(const Session& session) {
  std::vector<Setting> settings;
  if (session.settings.contains("norm"))
    throw BadInput("a norm is part of a transform, and cannot be set for all",
                   "give it to a command, as in: show matrix --norm ortho");
  for (const auto& [name, value] : session.settings)
    settings.push_back({&find_option(name), value});
  return with_settings({}, settings);
}

Formula formula_in(const std::string& text, const Session& session) {
  std::map<std::string, std::string> names = session.names;
  if (!session.formulas.empty()) names["it"] = session.formulas.back();
  return parse_formula(
      text_of_argument(text.substr(std::min(text.find_first_not_of(" \t"), text.size()))), names);
}

bool is_unknown_word(const std::string& word, const Session& session) {
  return is_name(word) && word != "it" && !is_constant(word) && !session.names.contains(word) &&
         !is_word(word);
}

Subterm term_of(const std::string& text, const Session& session) {
  const Formula formula = current_of(session);
  return terms_of(formula)[term_number(text, formula)];
}

Problem counting_problem(const Formula& formula, const Session& session) {
  return problem_for(
      formula,
      {.isa = "scalar", .objective = Objective::Operations, .rules = options_of(session).rules});
}

void print_current(const Session& session) {
  constexpr std::size_t most_listed = 12;
  const std::vector<Subterm> terms = terms_of(current_of(session));
  std::vector<std::string> open;
  for (std::size_t i = 1; i < terms.size() && open.size() < most_listed; ++i) {
    const Formula& term = terms[i].formula;
    if (term.is<spl::Dft>() || term.is<spl::Transform>())
      open.push_back(
          fmt::format("{} {}", paint_for(stdout).number(fmt::format("[{}]", i)), label_of(term)));
  }
  fmt::print("{}\n", session.formulas.back());
  if (!open.empty()) fmt::print("  {}\n", fmt::join(open, "  "));
}

ExitStatus move_on(const Formula& formula, Session& session) {
  session.formulas.push_back(to_string(formula));
  print_current(session);
  return ExitStatus::Done;
}

ExitStatus step_to(const Formula& formula, Session& session) {
  const bool turns_real = formula.shape().input != current_of(session).shape().input;
  move_on(formula, session);
  if (turns_real)
    fmt::print(
        "note: no complex entry is left, so its code is for real data; w(1, 0) * it is for complex "
        "data\n");
  return ExitStatus::Done;
}

void define_name(const std::string& name, const std::string& text,
                 const std::vector<std::string>& commands, Session& session) {
  if (!is_name(name))
    throw BadInput(fmt::format("'{:.60}' cannot be a name", name),
                   "a name is one word, as in A = DFT(4); 'equal A = B' compares two formulas");
  if (name == "it" || name == "x" || name == "X" || is_constant(name) ||
      std::ranges::count(commands, lower_case(name)) > 0)
    throw BadInput(fmt::format("'{}' has a meaning already", name), "choose another name");
  const std::string formula = to_string(formula_in(text, session));
  fmt::print("{} = {}\n", name, session.names[name] = formula);
}

}  // namespace volute::cli
