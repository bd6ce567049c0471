// The state of the explorer's prompt, and its commands.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace volute::cli {

/// The result of a search.
struct Winner {
  std::string objective;
  std::string ruletree;
};

/// All of it is text, so that a command can run in a process of its own and send it back.
struct Session {
  /// The current formula is the last.
  std::vector<std::string> formulas;
  std::map<std::string, std::string> names;
  /// The generator's options, by their names.
  std::map<std::string, std::string> settings;
  /// By the formula, and then by the options that shape its code.
  std::map<std::string, std::map<std::string, Winner>> winners;
  bool finished = false;
};

/// Throws what the command line would. The session is of no use after that.
ExitStatus run_line(const std::string& line, Session& session);

/// The words that may stand at the end of a line that starts like this.
std::vector<std::string> words_after(const std::string& start, const Session& session);

}  // namespace volute::cli
