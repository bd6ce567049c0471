// The options that several commands have in common.
#pragma once

#include "cli/commands.hpp"

namespace CLI {
class App;
}

namespace volute::cli {

// With each of these, parsing adds to the request's settings and options, or throws BadInput.

void add_named_options(CLI::App& app, Request& request, const std::vector<std::string>& names);
/// The instruction set, the budget and the seed.
void add_timing_options(CLI::App& app, Request& request, int default_budget);
/// All that decides what is searched for, and how.
void add_search_options(CLI::App& app, Request& request);
/// Those, and what only matters to the files.
void add_generator_options(CLI::App& app, Request& request);
/// --jit.
void add_route_option(CLI::App& app, Request& request);
/// Both of those, and --ranks.
void add_check_options(CLI::App& app, Request& request);
/// Those that can hold for all transforms of a manifest.
void add_library_options(CLI::App& app, Request& request);

}  // namespace volute::cli
