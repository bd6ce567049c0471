#include "cli/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/tokenizer.hpp>
#include <regex>

#include "cli/command_line.hpp"
#include "cli/report.hpp"
#include "cli/session_state.hpp"
#include "cli/winners.hpp"
#include "driver/choose.hpp"
#include "explorer/steps.hpp"
#include "explorer/views.hpp"
#include "formula/error.hpp"
#include "formula/text/edit_distance.hpp"
#include "formula/text/notation.hpp"
#include "formula/text/number_list.hpp"
#include "formula/text/print.hpp"
#include "formula/text/vocabulary.hpp"
#include "rewrite/identities/identities.hpp"

namespace volute::cli {
namespace {

using Rest = const std::string&;

/// The first word of a text, and the rest. Parentheses after a word belong to it.
std::pair<std::string, std::string> split_word(const std::string& text) {
  std::size_t end = std::min(text.find_first_of(" \t("), text.size());
  if (end < text.size() && text[end] == '(')
    end = std::min(text.find(')', end), text.size() - 1) + 1;
  return {text.substr(0, end), boost::trim_copy(text.substr(end))};
}

std::vector<std::string> shell_words(const std::string& text) {
  std::vector<std::string> words;
  for (const std::string& word :
       boost::tokenizer(text, boost::escaped_list_separator<char>("", " \t", "'\""))) {
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

/// Runs a command of the command line on a formula.
ExitStatus delegate(const std::string& command, const Formula& formula, const std::string& more,
                    Session& session) {
  std::vector<std::string> arguments{command, to_string(formula)};
  for (const std::string& word : shell_words(more)) arguments.push_back(word);
  return run_command(arguments, options_with_winners(arguments, session));
}

ExitStatus print_terms(Rest /*none*/, Session& session) {
  const std::vector<Subterm> terms = terms_of(current_of(session));
  for (std::size_t i = 0; i < terms.size(); ++i)
    fmt::print("{} {:{}}{}\n", paint_for(stdout).number(fmt::format("{:3}", i)), "",
               2 * terms[i].path.size(), label_of(terms[i].formula));
  return ExitStatus::Done;
}

ExitStatus print_rules(Rest text, Session& session) {
  if (text == "all" || session.formulas.empty()) return run_command({"rules"});
  return delegate("rules", term_of(text.empty() ? "0" : text, session).formula, "", session);
}

ExitStatus apply_rule(Rest text, Session& session) {
  const Derivation step = derive(current_of(session), text, rules_of(options_of(session)));
  fmt::print("{} on {}\n", paint_for(stdout).rule(step.rewrite.head), label_of(step.before));
  return step_to(step.result, session);
}

bool starts_with_word(Rest text) { return std::regex_search(text, std::regex("^[A-Za-z]{2}")); }

ExitStatus apply_rule_or_numbers(Rest text, Session& session) {
  if (text.empty())
    throw BadInput(
        "apply needs a rule or numbers",
        "'rules' lists what applies, and 'apply 1 2 3 4' gives the result for those values");
  if (starts_with_word(text)) return apply_rule(text, session);
  const Formula formula = current_of(session);
  return apply_to(formula, parse_input(text_of_argument(text), formula), false);
}

ExitStatus expand_term(Rest text, Session& session) {
  if (text.starts_with('-')) return delegate("expand", current_of(session), text, session);
  if (starts_with_word(text)) return apply_rule(text, session);
  const Subterm term = term_of(text.empty() ? "0" : text, session);
  const Problem problem = counting_problem(term.formula, session);
  DagCache dags;
  return step_to(
      with_term(current_of(session), term.path, expanded(choose_ruletree(problem, {}, dags))),
      session);
}

ExitStatus replace_term(Rest text, Session& session) {
  const std::size_t end = std::min(text.find_first_of(" \t"), text.size());
  const Subterm term = term_of(text.substr(0, end), session);
  return step_to(
      with_term(current_of(session), term.path,
                checked_replacement(term.formula, formula_in(text.substr(end), session))),
      session);
}

ExitStatus undo(Rest /*none*/, Session& session) {
  if (session.formulas.size() < 2)
    throw BadInput("there is nothing to undo",
                   "undo goes back to the formula before the current one");
  session.formulas.pop_back();
  print_current(session);
  return ExitStatus::Done;
}

ExitStatus show_view(Rest text, Session& session) {
  return delegate("show", current_of(session),
                  text.empty() || text.starts_with('-') ? text : "--as " + text, session);
}

ExitStatus print_operations(Rest text, Session& session) {
  const Problem problem =
      counting_problem(text.empty() ? current_of(session) : formula_in(text, session), session);
  DagCache dags;
  const OperationCount ops = count_operations(
      draft(choose_ruletree(problem, {}, dags), problem.arrays, problem.target, dags));
  fmt::print("{} real operations: {} additions and {} multiplications\n", ops.total(),
             ops.add + ops.fma, ops.mul + ops.fma);
  return ExitStatus::Done;
}

ExitStatus compare(Rest text, Session& session) {
  const std::size_t sign = text.find('=');
  const Formula first =
      sign == std::string::npos ? current_of(session) : formula_in(text.substr(0, sign), session);
  return run_command({"equal", to_string(first),
                      to_string(formula_in(text.substr(text.find_last_of('=') + 1), session))});
}

const NamedOption& option_named(const std::string& word) {
  return find_option(word.substr(std::min(word.find_first_not_of('-'), word.size())));
}

ExitStatus set_options(Rest text, Session& session) {
  const std::vector<std::string> words =
      shell_words(std::regex_replace(text, std::regex("^([-a-z_]+) *="), "$1 "));
  for (std::size_t i = 0; i < words.size(); ++i) {
    const NamedOption& option = option_named(words[i]);
    const bool has_value =
        i + 1 < words.size() && (option.type != NamedOption::Type::Flag || words[i + 1] == "true" ||
                                 words[i + 1] == "false");
    if (!has_value && option.type != NamedOption::Type::Flag)
      throw BadInput(option.name + " needs a value",
                     fmt::format("write: set {} {}", option.name, option.values));
    session.settings[option.name] = has_value ? words[++i] : "true";
    if (overrules_winners(option.name) || option.name == "objective") session.winners.clear();
  }
  options_of(session);
  for (const auto& [name, value] : session.settings) fmt::print("{} {}\n", name, value);
  return ExitStatus::Done;
}

ExitStatus unset_options(Rest text, Session& session) {
  for (const std::string& word : shell_words(text)) session.settings.erase(option_named(word).name);
  return set_options("", session);
}

ExitStatus print_names(Rest /*none*/, Session& session) {
  for (const auto& [name, text] : session.names) fmt::print("{} = {}\n", name, text);
  return ExitStatus::Done;
}

ExitStatus finish(Rest /*none*/, Session& session) {
  session.finished = true;
  return ExitStatus::Done;
}

ExitStatus print_help(Rest word, Session& session);

struct PromptCommand {
  /// Its name, and its arguments.
  std::string_view usage;
  std::string_view help;
  std::string_view example;
  ExitStatus (*run)(Rest, Session&);

  [[nodiscard]] std::string name() const { return std::string(usage.substr(0, usage.find(' '))); }
};

constexpr std::array prompt_commands{
    PromptCommand{"terms", "numbers the terms of the current formula", "terms", print_terms},
    PromptCommand{"rules [N | all]", "lists what applies to it, or to term N", "rules 2",
                  print_rules},
    PromptCommand{"apply RULE [N]", "rewrites term N, or the first that the rule fits",
                  "apply CooleyTukey(2,4) 0", apply_rule_or_numbers},
    PromptCommand{"apply NUMBERS", "multiplies it by numbers, or by those in @FILE",
                  "apply 1 2i 3 4", apply_rule_or_numbers},
    PromptCommand{"expand [N]", "breaks it or term N down fully, for the fewest operations",
                  "expand 2", expand_term},
    PromptCommand{"expand OPTIONS", "only prints, as 'volute expand' does", "expand --count",
                  expand_term},
    PromptCommand{"replace N FORMULA", "puts an equal formula of your own in place of term N",
                  "replace 2 F(2)", replace_term},
    PromptCommand{"simplify", "removes identity matrices, and merges strides", "simplify",
                  [](Rest, Session& s) { return step_to(simplify(current_of(s)), s); }},
    PromptCommand{"undo", "goes back to the formula before", "undo", undo},
    PromptCommand{"show [VIEW] [OPTIONS]",
                  "text unicode latex matrix ruletree formula loops dag code",
                  "show dag -o butterflies.svg", show_view},
    PromptCommand{"ops [FORMULA]", "counts the operations of scalar code", "ops DFT(64)",
                  print_operations},
    PromptCommand{"equal [A =] B", "compares it, or A, with B", "equal DFT(8)", compare},
    PromptCommand{"search [OPTIONS]", "searches for its best ruletree", "search --budget 10",
                  [](Rest text, Session& s) { return delegate("search", current_of(s), text, s); }},
    PromptCommand{"verify [OPTIONS]", "compiles it, and checks the code", "verify --precision f32",
                  [](Rest text, Session& s) { return delegate("verify", current_of(s), text, s); }},
    PromptCommand{"bench [OPTIONS]", "times its code", "bench --isa avx2",
                  [](Rest text, Session& s) { return delegate("bench", current_of(s), text, s); }},
    PromptCommand{"gen [OPTIONS]", "writes its code", "gen --name fft8 -o out",
                  [](Rest text, Session& s) { return delegate("gen", current_of(s), text, s); }},
    PromptCommand{"set [OPTION VALUE]", "sets an option of the generator for all commands",
                  "set isa avx2", set_options},
    PromptCommand{"unset OPTION", "gives it its default again", "unset isa", unset_options},
    PromptCommand{"names", "lists the named formulas", "names", print_names},
    PromptCommand{"help [COMMAND]", "gives an example", "help apply", print_help},
    PromptCommand{"quit", "leaves, as Ctrl-D does; Ctrl-C only stops a command", "quit", finish},
};

std::vector<std::string> command_names() {
  std::vector<std::string> names;
  for (const PromptCommand& command : prompt_commands) {
    if (names.empty() || names.back() != command.name()) names.push_back(command.name());
  }
  return names;
}

std::string command_meant(const std::string& word) {
  return word == "exit"   ? "quit"
         : word == "time" ? "bench"
         : word == "?"    ? "help"
                          : lower_case(word);
}

/// A # inside a word, as in the name of a file, starts none.
std::string without_comment(const std::string& line) {
  const std::size_t end = line.starts_with('#') ? 0 : std::min(line.find(" #"), line.find("\t#"));
  return boost::trim_copy_if(line.substr(0, end), [](char c) {
    return c == ';' || std::isspace(static_cast<unsigned char>(c)) != 0;
  });
}

ExitStatus print_help(Rest word, Session& /*session*/) {
  const std::string text = command_meant(word);
  const std::vector<std::string> names = command_names();
  if (!text.empty() && std::ranges::count(names, text) == 0)
    throw BadInput(fmt::format("unknown command '{:.60}'", text),
                   did_you_mean(text, names, "'help' lists them"));
  constexpr std::string_view row = "{:<22} {}\n";
  if (text.empty()) {
    fmt::print(row, "FORMULA", "makes it the current formula, such as DFT(8)");
    fmt::print(row, "NAME = FORMULA", "names one, for use in others; the current one is called it");
  }
  for (const PromptCommand& command : prompt_commands) {
    if (text.empty() || text == command.name()) fmt::print(row, command.usage, command.help);
    if (text == command.name()) fmt::print("  example: {}\n", command.example);
  }
  return ExitStatus::Done;
}

}  // namespace

ExitStatus run_line(const std::string& line, Session& session) {
  const std::string text = without_comment(line);
  if (text.empty()) return ExitStatus::Done;
  const auto [word, rest] = split_word(text);
  const std::string key = command_meant(word);
  for (const PromptCommand& command : prompt_commands) {
    if (command.name() != key || rest.starts_with('=')) continue;
    if (!rest.empty() && command.usage == key)
      throw BadInput(key + " takes no arguments", "it works on the current formula");
    const auto [first, others] =
        split_word(command.name() == "show" ? split_word(rest).second : rest);
    const std::string callee = first.substr(0, first.find('('));
    if (callee != first && is_word(callee) && key != "ops" && key != "equal" && key != "apply")
      throw BadInput(key + " works on the current formula",
                     fmt::format("type {:.60} on a line of its own first", first));
    return command.run(rest, session);
  }
  const std::vector<std::string> commands = command_names();
  if (const std::size_t sign = text.find('='); sign != std::string::npos) {
    define_name(boost::trim_copy(text.substr(0, sign)), text.substr(sign + 1), commands, session);
    return ExitStatus::Done;
  }
  if (is_unknown_word(word, session)) {
    std::vector<std::string> known = words_after("", session);
    throw BadInput(fmt::format("'{:.60}' is no command and no name", word),
                   did_you_mean(word, known, "'help' lists the commands"));
  }
  return move_on(formula_in(text, session), session);
}

std::vector<std::string> words_after(const std::string& start, const Session& session) {
  const auto [command, rest] = split_word(boost::trim_left_copy(start));
  if (command == "help") return command_names();
  if (command == "apply" || command == "expand") return rewrite_names();
  if (command == "show" && rest.empty()) return view_names();
  std::vector<std::string> words;
  const bool sets = command == "set" || command == "unset";
  if (sets && !rest.empty()) return words;
  if (sets || command == "show" || command == "search" || command == "verify" ||
      command == "bench" || command == "gen") {
    for (const NamedOption& option : named_options())
      words.push_back((sets ? "" : "--") + option.name);
    return words;
  }
  if (command.empty()) words = command_names();
  for (const std::string& name : word_names()) words.push_back(name);
  for (const auto& [name, text] : session.names) words.push_back(name);
  return words;
}

}  // namespace volute::cli
