// What the commands of the prompt read from a session, and how they change it. All of these throw
// BadInput.
#pragma once

#include "cli/session.hpp"
#include "explorer/steps.hpp"
#include "search/problem.hpp"

namespace volute::cli {

Formula current_of(const Session& session);
Options options_of(const Session& session);

/// Reads a formula in which the session's names may stand.
Formula formula_in(const std::string& text, const Session& session);
/// Whether a word can only be a misspelt command or name.
bool is_unknown_word(const std::string& word, const Session& session);

/// Of the current formula, by its number.
Subterm term_of(const std::string& text, const Session& session);

/// That of scalar code with the fewest operations.
Problem counting_problem(const Formula& formula, const Session& session);

/// Prints the current formula, with the numbers of the terms that rules have yet to break down.
void print_current(const Session& session);
/// Makes a formula the current one, and prints it.
ExitStatus move_on(const Formula& formula, Session& session);

/// The same for one that is equal to the current one.
ExitStatus step_to(const Formula& formula, Session& session);

void define_name(const std::string& name, const std::string& text,
                 const std::vector<std::string>& commands, Session& session);

}  // namespace volute::cli
