#include "cli/report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "formula/text/print.hpp"
#include "os/terminal.hpp"

namespace volute::cli {

Paint paint_for(std::FILE* stream) {
  const char* refusal = std::getenv("NO_COLOR");
  return {os::shows_colours(stream) && (refusal == nullptr || *refusal == '\0')};
}

void print_json(const Json& report) {
  fmt::print("{}\n", report.dump(-1, ' ', false, Json::error_handler_t::replace));
}

Json json_of(const OperationCount& operations) {
  return {{"add", operations.add}, {"mul", operations.mul}, {"fma", operations.fma}};
}

void print_progress(const std::string& line, bool finished) {
  const bool terminal = os::is_terminal(stderr);
  fmt::print(stderr, "{}{}{}", terminal ? "\r\033[K" : "", line, finished || !terminal ? "\n" : "");
}

Options with_reporting(Options options, const Formula& formula) {
  options.progress = [name = brief(formula, 24)](const Progress& progress) {
    print_progress(
        fmt::format(
            "{} on {}: {} tried, best {}, {}", name_of(progress.strategy), name,
            progress.evaluations, cost_text(progress.best_cost, progress.unit),
            progress.finished ? "done" : fmt::format("{:.0f} s left", progress.seconds_left)),
        progress.finished);
  };
  options.note = [](const std::string& text) { fmt::print(stderr, "note: {}\n", text); };
  return options;
}

}  // namespace volute::cli
