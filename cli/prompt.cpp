// `volute explore`. Each line runs in a process of its own, which sends the session back if it gets
// to its end. So no error, no lack of memory and no Ctrl-C can end the prompt or harm its state.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/command_line.hpp"
#include "cli/line_editor.hpp"
#include "cli/session.hpp"
#include "formula/error.hpp"
#include "formula/text/read_file.hpp"
#include "runtime/files.hpp"
#include "runtime/interruption.hpp"

namespace volute::cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Winner, objective, ruletree)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Session, formulas, names, settings, winners, finished)

namespace {

// A signal handler can reach nothing but globals.
std::atomic<pid_t> running_line;

void pass_on(int signal) {
  const auto tell_line = [](int what) {
    if (running_line > 0) kill(-running_line, what);
  };
  if (signal == SIGINT || signal == SIGQUIT) return tell_line(SIGINT);
  if (signal == SIGTSTP) {
    tell_line(SIGSTOP);
    std::raise(SIGSTOP);
    return tell_line(SIGCONT);
  }
  tell_line(signal);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Without SA_RESTART, so that Ctrl-C also drops the line that is being typed.
void pass_signals_on() {
  struct sigaction action {};
  action.sa_handler = pass_on;
  for (const int signal : {SIGINT, SIGQUIT, SIGTSTP, SIGTERM, SIGHUP})
    sigaction(signal, &action, nullptr);
}

[[noreturn]] void run_as_child(const std::string& line, const std::string& place, Session session,
                               int channel) {
  // In a group of its own, it gets each Ctrl-C once, from the prompt.
  setpgid(0, 0);
  // The input is the prompt's.
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  for (const int signal : {SIGQUIT, SIGTSTP, SIGHUP}) std::signal(signal, SIG_DFL);
  std::signal(SIGTTOU, SIG_IGN);
  handle_interruptions();
  const ExitStatus status = reporting_failures([&] {
    const ExitStatus own = place.empty() ? run_line(line, session)
                                         : at_place(place, [&] { return run_line(line, session); });
    const std::vector<std::uint8_t> state = nlohmann::json::to_cbor(session);
    std::FILE* stream = fdopen(channel, "w");
    std::fwrite(state.data(), 1, state.size(), stream);
    std::fclose(stream);
    return own;
  });
  std::fflush(nullptr);
  _exit(static_cast<int>(status));
}

/// Nothing if Ctrl-C has stopped it.
std::optional<ExitStatus> run_apart(const std::string& line, const std::string& place,
                                    Session& session) {
  std::array<int, 2> channel{};
  std::fflush(nullptr);
  const pid_t child = pipe2(channel.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw Unavailable("cannot start a process for the command", "free some memory");
  if (child == 0) run_as_child(line, place, session, channel[1]);
  setpgid(child, child);
  running_line = child;
  close(channel[1]);
  std::string state;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(channel[0], buffer.data(), buffer.size())) != 0;)
    state.append(buffer.data(), std::max<ssize_t>(count, 0));
  close(channel[0]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  running_line = 0;
  if (const auto json = nlohmann::json::from_cbor(state, true, false); json.is_object())
    session = json;
  if (WIFEXITED(status)) return static_cast<ExitStatus>(WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGPIPE) std::raise(SIGPIPE);
  fmt::print(stderr, "{}\n",
             WTERMSIG(status) == SIGINT
                 ? "\ninterrupted"
                 : fmt::format("error: the command died: {}", strsignal(WTERMSIG(status))));
  return WTERMSIG(status) == SIGINT ? std::nullopt : std::optional(ExitStatus::Bug);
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
    if (!status && file != "-") {
      std::signal(SIGINT, SIG_DFL);
      std::raise(SIGINT);
    }
    worst = std::max(worst, status.value_or(ExitStatus::Done));
  }
  return worst;
}

}  // namespace

ExitStatus explore(const Request& request) {
  Session session;
  for (const auto& [option, value] : request.settings) session.settings[option->name] = value;
  pass_signals_on();
  if (request.script != "-" || isatty(STDIN_FILENO) == 0)
    return run_script(request.script, session);

  fmt::print("Volute {}. Type a formula such as DFT(8), or help.\n", VOLUTE_VERSION);
  LineEditor editor([&](const std::string& start) { return words_after(start, session); });
  while (!session.finished) {
    const std::optional<std::string> line = editor.read("volute> ");
    if (!line) break;
    run_apart(*line, "", session);
  }
  return ExitStatus::Done;
}

}  // namespace volute::cli
