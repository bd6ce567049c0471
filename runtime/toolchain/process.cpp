#include "runtime/toolchain/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <future>
#include <new>
#include <thread>

#include "formula/text/read_file.hpp"
#include "runtime/files.hpp"

namespace volute {
namespace {

/// The standard streams of a child: no input, and both outputs in one file.
class Redirection {
 public:
  explicit Redirection(const std::filesystem::path& log) {
    if (posix_spawn_file_actions_init(&actions_) != 0) throw std::bad_alloc();
    if (posix_spawn_file_actions_addopen(&actions_, STDIN_FILENO, "/dev/null", O_RDONLY, 0) != 0 ||
        posix_spawn_file_actions_addopen(&actions_, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                         S_IRUSR | S_IWUSR) != 0 ||
        posix_spawn_file_actions_adddup2(&actions_, STDOUT_FILENO, STDERR_FILENO) != 0) {
      posix_spawn_file_actions_destroy(&actions_);
      throw std::bad_alloc();
    }
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() { posix_spawn_file_actions_destroy(&actions_); }

  [[nodiscard]] const posix_spawn_file_actions_t* actions() const { return &actions_; }

 private:
  posix_spawn_file_actions_t actions_{};
};

/// How the child ended, as `waitpid` encodes it. A process that ignores SIGCHLD is not told that,
/// and gets 0 once the child has gone.
int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

/// The child is left to be waited for. If the checkpoint throws, it gets the signal, and so does
/// any process group that it leads.
void watch(pid_t child, int signal, const std::function<void()>& checkpoint) try {
  for (siginfo_t ended{};
       waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;) {
    checkpoint();
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
} catch (...) {
  if (killpg(child, signal) != 0) kill(child, signal);
  wait_for(child);
  throw;
}

}  // namespace

std::optional<ProcessResult> run_process(const std::vector<std::string>& command,
                                         const std::function<void()>& checkpoint) {
  std::vector<std::string> words = command;
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  // A file, and not a pipe: a child that another thread starts would inherit the pipe and hold it
  // open.
  const TemporaryFolder folder;
  const std::filesystem::path log = folder.path() / "output";
  pid_t child = 0;
  posix_spawnattr_t attributes;
  if (posix_spawnattr_init(&attributes) != 0) throw std::bad_alloc();
  posix_spawnattr_setflags(&attributes, checkpoint ? POSIX_SPAWN_SETPGROUP : 0);
  const int failure = posix_spawnp(&child, arguments.front(), Redirection(log).actions(),
                                   &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (failure != 0) return std::nullopt;
  if (checkpoint) watch(child, SIGTERM, checkpoint);

  constexpr int signalled = 128;
  const int status = wait_for(child);
  return ProcessResult{WIFEXITED(status) ? WEXITSTATUS(status) : signalled + WTERMSIG(status),
                       read_file(log)};
}

std::optional<int> run_in_isolation(const std::function<int()>& job, unsigned seconds,
                                    const std::function<void()>& checkpoint) {
  constexpr int failed = 100;
  const pid_t child = fork();
  if (child < 0) throw std::bad_alloc();
  if (child == 0) {
    std::signal(SIGINT, SIG_IGN);
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT})
      std::signal(signal, [](int) { _exit(failed); });
    alarm(seconds);
    // OpenMP remembers the workers of this thread, which the copy lacks. A new thread gets its own.
    try {
      _exit(std::async(std::launch::async, job).get());
    } catch (...) {
      _exit(failed);
    }
  }
  if (checkpoint) watch(child, SIGKILL, checkpoint);
  const int status = wait_for(child);
  return WIFEXITED(status) && WEXITSTATUS(status) < failed ? std::optional(WEXITSTATUS(status))
                                                           : std::nullopt;
}

}  // namespace volute
