#include "os/processes.hpp"

#include "os/windows/win32.hpp"

// It needs windows.h.
#include <shellapi.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <new>

#include "formula/error.hpp"

namespace volute::os {
namespace {

/// As the C library reads an argument: backslashes are special only before a quote.
std::string quoted_argument(const std::string& word) {
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') text.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, '\\') + '"';
}

/// Whether it has ended in time.
bool wait_for(const Handle& running, const std::function<void()>& checkpoint,
              std::optional<std::chrono::seconds> patience = {}) {
  const auto start = std::chrono::steady_clock::now();
  while (WaitForSingleObject(running.get(), 1) == WAIT_TIMEOUT) {
    if (checkpoint) checkpoint();
    if (patience && std::chrono::steady_clock::now() - start > *patience) return false;
  }
  return true;
}

constexpr DWORD isolated_job_failed = 100;
thread_local bool is_isolated = false;

/// Windows calls it in the thread that has crashed.
LONG WINAPI end_isolated_thread(EXCEPTION_POINTERS* /*crash*/) {
  if (is_isolated) ExitThread(isolated_job_failed);
  return EXCEPTION_CONTINUE_SEARCH;
}

DWORD WINAPI run_isolated(void* job) try {
  // Room for the handler after the stack has overflowed.
  ULONG spare_bytes = 1 << 16;
  SetThreadStackGuarantee(&spare_bytes);
  is_isolated = true;
  return (*static_cast<std::function<int()>*>(job))();
} catch (...) {
  return isolated_job_failed;
}

// The console's handler can reach nothing but globals.
std::atomic<void (*)(int)> interruption_handler;

BOOL WINAPI on_console_event(DWORD event) {
  interruption_handler.load()(event == CTRL_C_EVENT ? SIGINT : SIGTERM);
  return TRUE;
}

}  // namespace

std::optional<Command> split_command(const std::string& line) {
  // The first word has rules of its own, and an empty line would give this program's name.
  int count = 0;
  wchar_t** words = CommandLineToArgvW(std::filesystem::path("first " + line).c_str(), &count);
  if (words == nullptr) return std::nullopt;
  Command command;
  for (int i = 1; i < count; ++i) command.push_back(std::filesystem::path(words[i]).string());
  LocalFree(words);
  return command;
}

std::optional<int> run_program(const Command& command, const std::filesystem::path& output,
                               const std::function<void()>& checkpoint) {
  std::string line;
  for (const std::string& word : command) line += quoted_argument(word) += ' ';
  constexpr DWORD shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const Handle nothing =
      owned(CreateFileW(L"NUL", GENERIC_READ, shared, nullptr, OPEN_EXISTING, 0, nullptr));
  const Handle log =
      owned(CreateFileW(output.c_str(), GENERIC_WRITE, shared, nullptr, CREATE_ALWAYS, 0, nullptr));
  const std::optional<Child> child =
      log ? start_child(nullptr, line, {nothing.get(), log.get(), log.get()}) : std::nullopt;
  if (!child) return std::nullopt;
  wait_for(child->process, checkpoint);
  DWORD status = 0;
  GetExitCodeProcess(child->process.get(), &status);
  return static_cast<int>(status);
}

std::optional<int> run_in_isolation(const std::function<int()>& job, unsigned seconds,
                                    const std::function<void()>& checkpoint) {
  SetUnhandledExceptionFilter(end_isolated_thread);
  std::function<int()> own = job;
  HANDLE started = CreateThread(nullptr, 0, run_isolated, &own, 0, nullptr);
  if (started == nullptr) throw std::bad_alloc();
  // It uses the caller's variables, so it may not outlive this call. A thread that is ended from
  // outside may keep the heap locked, so only a hang does that, and never the checkpoint.
  const Handle thread = owned(started);
  if (!wait_for(thread, {}, std::chrono::seconds(seconds))) {
    TerminateThread(started, isolated_job_failed);
    wait_for(thread, {});
  }
  if (checkpoint) checkpoint();
  DWORD result = isolated_job_failed;
  GetExitCodeThread(started, &result);
  return result < isolated_job_failed ? std::optional(static_cast<int>(result)) : std::nullopt;
}

std::filesystem::path own_program() {
  constexpr DWORD longest_path = 32768;
  std::wstring path(longest_path, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), longest_path));
  return path;
}

void set_variable(const std::string& name, const std::string& value) {
  _putenv_s(name.c_str(), value.c_str());
}

void become_with_preloaded(const Command& /*command*/, const std::filesystem::path& /*library*/) {
  throw Unavailable("Windows cannot put one library in the place of another",
                    "link the program with a library from 'volute lib', with fftw_api = true");
}

void on_interruption(void (*handler)(int signal)) {
  if (interruption_handler.exchange(handler) == nullptr)
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

void end_by(int /*signal*/) {
  restore_console();
  ExitProcess(STATUS_CONTROL_C_EXIT);
}

}  // namespace volute::os
