#include "os/jobs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "formula/error.hpp"
#include "os/posix/children.hpp"
#include "os/processes.hpp"

namespace volute::os {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<pid_t> running_job;

void pass_on(int signal) {
  const auto tell_job = [](int what) {
    if (running_job > 0) kill(-running_job, what);
  };
  if (signal == SIGINT || signal == SIGQUIT) return tell_job(SIGINT);
  if (signal == SIGTSTP) {
    tell_job(SIGSTOP);
    std::raise(SIGSTOP);
    return tell_job(SIGCONT);
  }
  tell_job(signal);
  end_by(signal);
}

[[noreturn]] void run_as_child(Job job, const std::string& request, int channel) {
  // In a group of its own, it gets each Ctrl-C once, from the prompt.
  setpgid(0, 0);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  fcntl(channel, F_SETFD, FD_CLOEXEC);
  for (const int signal : {SIGQUIT, SIGTSTP, SIGHUP}) std::signal(signal, SIG_DFL);
  std::signal(SIGTTOU, SIG_IGN);
  std::string reply;
  const int status = job(request, reply);
  std::fwrite(reply.data(), 1, reply.size(), fdopen(channel, "w"));
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace

// Without SA_RESTART, so that Ctrl-C also ends a read from the terminal.
void pass_interruptions_to_jobs() {
  struct sigaction action {};
  action.sa_handler = pass_on;
  for (const int signal : {SIGINT, SIGQUIT, SIGTSTP, SIGTERM, SIGHUP})
    sigaction(signal, &action, nullptr);
}

JobOutcome run_job(Job job, const std::string& request) {
  std::array<int, 2> channel{};
  std::fflush(nullptr);
  const pid_t child = pipe(channel.data()) == 0 ? fork() : -1;
  if (child < 0) throw Unavailable("cannot start a process for the command", "free some memory");
  close(channel[child == 0 ? 0 : 1]);
  if (child == 0) run_as_child(job, request, channel[1]);
  setpgid(child, child);
  running_job = child;
  JobOutcome outcome;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(channel[0], buffer.data(), buffer.size())) != 0;)
    outcome.reply.append(buffer.data(), std::max<ssize_t>(count, 0));
  close(channel[0]);
  const int status = wait_for(child);
  running_job = 0;
  if (WIFEXITED(status)) {
    outcome.status = WEXITSTATUS(status);
  } else if (WTERMSIG(status) != SIGINT) {
    if (WTERMSIG(status) == SIGPIPE) std::raise(SIGPIPE);
    outcome.cause_of_death = strsignal(WTERMSIG(status));
  }
  return outcome;
}

void serve_if_started_for(Job /*job*/) {}

}  // namespace volute::os
