// `volute explore`. Each line runs as a job in a process of its own, which sends the session back
// if it gets to its end.

#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/command_line.hpp"
#include "cli/line_editor.hpp"
#include "cli/session.hpp"
#include "formula/error.hpp"
#include "formula/text/read_file.hpp"
#include "os/jobs.hpp"
#include "os/processes.hpp"
#include "os/terminal.hpp"
#include "runtime/files.hpp"
#include "runtime/interruption.hpp"

namespace volute::cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Winner, objective, ruletree)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Session, formulas, names, settings, winners, finished)

namespace {

/// In CBOR, which takes any bytes for a string.
std::string encoded(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

/// Nothing if Ctrl-C has stopped it.
std::optional<ExitStatus> run_apart(const std::string& line, const std::string& place,
                                    Session& session) {
  const os::JobOutcome outcome =
      os::run_job(serve_line, encoded({{"line", line}, {"place", place}, {"session", session}}));
  if (const auto json = nlohmann::json::from_cbor(outcome.reply, true, false); json.is_object())
    session = json;
  if (outcome.status) return static_cast<ExitStatus>(*outcome.status);
  if (outcome.cause_of_death.empty()) {
    fmt::print(stderr, "\ninterrupted\n");
    return std::nullopt;
  }
  fmt::print(stderr, "error: the command died: {}\n", outcome.cause_of_death);
  return ExitStatus::Bug;
}

/// It goes on after an error, and gives the worst status. Ctrl-C ends a file.
ExitStatus run_script(const std::string& file, Session& session) {
  std::istringstream text(file == "-" ? "" : read_file(file));
  std::istream& lines = file == "-" ? std::cin : text;
  ExitStatus worst = ExitStatus::Done;
  std::string line;
  for (Size number = 1; !session.finished && std::getline(lines, line); ++number) {
    if (line.starts_with("\uFEFF")) line.erase(0, 3);
    const std::optional<ExitStatus> status =
        run_apart(line, fmt::format("{}line {}", file == "-" ? "" : file + ": ", number), session);
    if (!status && file != "-") os::end_by(SIGINT);
    worst = std::max(worst, status.value_or(ExitStatus::Done));
  }
  return worst;
}

}  // namespace

int serve_line(const std::string& request, std::string& reply) {
  handle_interruptions();
  return static_cast<int>(reporting_failures([&] {
    const auto given = nlohmann::json::from_cbor(request);
    const std::string line = given.at("line"), place = given.at("place");
    Session session = given.at("session");
    const ExitStatus status = place.empty()
                                  ? run_line(line, session)
                                  : at_place(place, [&] { return run_line(line, session); });
    reply = encoded(session);
    return status;
  }));
}

ExitStatus explore(const Request& request) {
  Session session;
  for (const auto& [option, value] : request.settings) session.settings[option->name] = value;
  os::pass_interruptions_to_jobs();
  if (request.script != "-" || !os::is_terminal(stdin)) return run_script(request.script, session);

  fmt::print("Volute {}. Type a formula such as DFT(8), or help.\n", VOLUTE_VERSION);
  const LineEditor read =
      line_editor([&](const std::string& start) { return words_after(start, session); });
  while (!session.finished) {
    const std::optional<std::string> line = read("volute> ");
    if (!line) break;
    run_apart(*line, "", session);
  }
  return ExitStatus::Done;
}

}  // namespace volute::cli
