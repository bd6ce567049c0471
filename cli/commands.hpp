// The commands of the `volute` program, apart from how their arguments are spelled.
#pragma once

#include <string>
#include <vector>

#include "driver/generate.hpp"
#include "driver/settings.hpp"

namespace volute::cli {

enum class ExitStatus { Done = 0, ComparisonFailed = 1, BadInput = 2, Unavailable = 3, Bug = 70 };

struct Request {
  /// As typed: a formula, or `@` and the name of a file that holds one.
  std::vector<std::string> formulas;
  Options options;
  /// What made the options differ from their defaults.
  std::vector<Setting> settings;
  std::string folder = ".";
  /// For `apply`; `-` is standard input.
  std::string numbers_file = "-";
  /// For `search`: whether to run every strategy that fits a budget, and a file for the picture.
  bool compare = false;
  std::string plot;
  /// For `bench`.
  bool misaligned = false;
  /// For `run`: the program and its arguments.
  std::vector<std::string> program;
  /// For `lib`, and the first also for `run`.
  std::string manifest;
  Size parts = 0;
  std::string depfile;
  /// For `show`.
  std::string view;
  std::string picture;
  /// For `expand`.
  std::vector<std::string> rules;
  bool random = false;
  bool all = false;
  bool count = false;
  bool trace = false;
  /// For `explore`; `-` is standard input.
  std::string script = "-";
  /// For `calibrate`.
  std::string profile_file = "volute.profile";
  bool json = false;
};

// code_commands.cpp
ExitStatus gen(const Request& request);
ExitStatus verify(const Request& request);
ExitStatus bench(const Request& request);

// gpu_bench.cpp
ExitStatus bench_on_gpu(const Request& request);

// mpi_bench.cpp
ExitStatus bench_on_ranks(const Request& request);

// lib_command.cpp
ExitStatus lib(const Request& request);

// run_command.cpp. It only returns by an exception.
ExitStatus run(const Request& request);

// search_commands.cpp
ExitStatus search(const Request& request);
ExitStatus calibrate(const Request& request);

// formula_commands.cpp
ExitStatus apply(const Request& request);
ExitStatus apply_to(const Formula& formula, const std::vector<Complex>& x, bool json);
ExitStatus equal(const Request& request);

// explorer_commands.cpp
ExitStatus show(const Request& request);
ExitStatus list_rules(const Request& request);
ExitStatus expand(const Request& request);

// prompt.cpp
ExitStatus explore(const Request& request);
/// One line of it, as an os::Job.
int serve_line(const std::string& request, std::string& reply);

/// The argument, or the text of the file that it names after `@`.
std::string text_of_argument(const std::string& argument);
/// All of the request's formulas, so that an error in the last comes before work on the first.
std::vector<Formula> formulas_of(const Request& request, Size most_values = max_values);

}  // namespace volute::cli
