// The spelling of the command line, and the mapping of failures to exit statuses.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace volute::cli {

/// The arguments are those after the program's name, and change the options.
ExitStatus run_command(const std::vector<std::string>& arguments, const Options& options = {});

/// Prints whatever the action throws, and gives the status for that.
ExitStatus reporting_failures(const std::function<ExitStatus()>& action);

}  // namespace volute::cli
