#include "cli/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <set>

namespace volute::cli {
namespace {

CLI::Option* add_option(CLI::App& app, Request& request, const NamedOption& option) {
  const auto set = [&](const std::string& text) {
    const Setting& setting = request.settings.emplace_back(
        Setting{&option, option.name == "ruletree" ? text_of_argument(text) : text});
    option.set(request.options, setting.value);
  };
  CLI::Option* added =
      option.type == NamedOption::Type::Flag
          ? app.add_flag_function(
                "--" + option.name,
                [set](std::int64_t count) { set(count > 0 ? "true" : "false"); }, option.help)
          : app.add_option_function<std::string>("--" + option.name, set, option.help)
                ->type_name(option.values);
  if (option.topic != NamedOption::Topic::Code)
    added->group(option.topic == NamedOption::Topic::Layout ? "Layout" : "Search");
  return added;
}

void add_all_but(CLI::App& app, Request& request, const std::set<std::string>& left_out) {
  for (const NamedOption& option : named_options()) {
    if (!left_out.contains(option.name)) add_option(app, request, option);
  }
}

}  // namespace

void add_named_options(CLI::App& app, Request& request, const std::vector<std::string>& names) {
  for (const std::string& name : names) add_option(app, request, find_option(name));
}

void add_timing_options(CLI::App& app, Request& request, int default_budget) {
  app.preparse_callback(
      [&request, default_budget](std::size_t) { request.options.budget_seconds = default_budget; });
  add_option(app, request, find_option("isa"));
  add_option(app, request, find_option("budget"))
      ->description(fmt::format("The most time to take ({})", default_budget));
  add_option(app, request, find_option("seed"));
}

void add_search_options(CLI::App& app, Request& request) {
  add_all_but(app, request, {"name", "inline", "device-function", "many", "ruletree", "schedule"});
}

void add_generator_options(CLI::App& app, Request& request) {
  add_all_but(app, request, {});
  app.get_option("--ruletree")->excludes("--search", "--objective", "--wisdom");
}

void add_route_option(CLI::App& app, Request& request) {
  app.add_flag_function(
      "--jit",
      [&](std::int64_t count) {
        request.options.route = count > 0 ? Route::MachineCode : Route::Compiler;
      },
      "Runs machine code that is made in process, and not the compiled C");
}

void add_check_options(CLI::App& app, Request& request) {
  add_generator_options(app, request);
  add_route_option(app, request);
  app.add_option("--ranks", request.options.ranks, "For MPI: how many ranks run the code (2)")
      ->type_name("N");
}

void add_library_options(CLI::App& app, Request& request) {
  add_all_but(app, request, {"name", "ruletree"});
}

}  // namespace volute::cli
