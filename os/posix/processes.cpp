#include "os/processes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

#include <csignal>
#include <cstring>
#include <future>
#include <new>
#include <thread>

#include "formula/error.hpp"
#include "os/posix/children.hpp"

// No header of macOS declares it.
extern char** environ;  // NOLINT(readability-redundant-declaration)

namespace volute::os {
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

/// They point into the words.
std::vector<char*> arguments_in(Command& words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  return arguments;
}

void prepend_to(const char* variable, const std::string& first) {
  const char* const rest = std::getenv(variable);
  set_variable(variable, rest != nullptr && *rest != 0 ? first + ':' + rest : first);
}

/// The dynamic loader has no escapes. It ends an entry of LD_PRELOAD at a space or a colon, and one
/// of LD_LIBRARY_PATH at a colon or a semicolon.
void preload(const std::filesystem::path& library) {
  const std::string path = library.string();
  if (path.find_first_of(" :") == std::string::npos) return prepend_to("LD_PRELOAD", path);
  if (path.find_first_of(":;") != std::string::npos)
    throw Unavailable(fmt::format("the system cannot preload {}", path),
                      "install Volute in a folder with no colon or semicolon in its path");
  prepend_to("LD_LIBRARY_PATH", library.parent_path().string());
  prepend_to("LD_PRELOAD", library.filename().string());
}

}  // namespace

std::optional<Command> split_command(const std::string& line) {
  wordexp_t words{};
  if (wordexp(line.c_str(), &words, WRDE_NOCMD) != 0) return std::nullopt;
  Command command(words.we_wordv, words.we_wordv + words.we_wordc);
  wordfree(&words);
  return command;
}

std::optional<int> run_program(const Command& command, const std::filesystem::path& output,
                               const std::function<void()>& checkpoint) {
  Command words = command;
  const std::vector<char*> arguments = arguments_in(words);
  pid_t child = 0;
  posix_spawnattr_t attributes;
  if (posix_spawnattr_init(&attributes) != 0) throw std::bad_alloc();
  posix_spawnattr_setflags(&attributes, checkpoint ? POSIX_SPAWN_SETPGROUP : 0);
  const int failure = posix_spawnp(&child, arguments.front(), Redirection(output).actions(),
                                   &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (failure != 0) return std::nullopt;
  if (checkpoint) watch(child, SIGTERM, checkpoint);

  constexpr int signalled = 128;
  const int status = wait_for(child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : signalled + WTERMSIG(status);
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

std::filesystem::path own_program() {
  std::error_code ignored;
  return std::filesystem::canonical("/proc/self/exe", ignored);
}

void set_variable(const std::string& name, const std::string& value) {
  setenv(name.c_str(), value.c_str(), 1);
}

void become_with_preloaded(const Command& command, const std::filesystem::path& library) {
  preload(library);
  Command words = command;
  const std::vector<char*> arguments = arguments_in(words);
  execvp(arguments.front(), arguments.data());
  throw BadInput(fmt::format("cannot run '{:.200}': {}", words.front(), std::strerror(errno)),
                 "give a program that is on the PATH, or its path");
}

void on_interruption(void (*handler)(int signal)) {
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace volute::os
