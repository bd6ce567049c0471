// The prompt remembers what its searches have found, and its other commands use that.
#pragma once

#include "cli/session.hpp"

namespace volute::cli {

/// The session's options for a command with these arguments. The command's searches leave their
/// winners in the session. It uses those that are there, unless it asks for another way to choose.
Options options_with_winners(const std::vector<std::string>& arguments, Session& session);

/// Whether the option says how a ruletree is to be chosen, so that it overrules earlier searches.
bool overrules_winners(const std::string& option);

}  // namespace volute::cli
