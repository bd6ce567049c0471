// A job's process is this program once more. Its request comes on standard input, and its reply
// goes to a pipe whose handle is in its command line.
#include "os/jobs.hpp"

#include <fmt/format.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "formula/error.hpp"
#include "os/processes.hpp"
#include "os/windows/win32.hpp"

namespace volute::os {
namespace {

/// In place of the program's name, where no shell can put it.
constexpr std::string_view start_of_job_line = "<job-of-a-prompt> ";

struct Pipe {
  Handle reader;
  Handle writer;
};

Pipe make_pipe() {
  HANDLE reader = nullptr, writer = nullptr;
  CreatePipe(&reader, &writer, nullptr, 0);
  return {owned(reader), owned(writer)};
}

std::string read_to_end(HANDLE pipe) {
  std::string bytes;
  std::array<char, 4096> buffer{};
  for (DWORD count = 0;
       ReadFile(pipe, buffer.data(), buffer.size(), &count, nullptr) != 0 && count > 0;)
    bytes.append(buffer.data(), count);
  return bytes;
}

void write_whole(HANDLE pipe, const std::string& bytes) {
  DWORD count = 0;
  WriteFile(pipe, bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr);
}

}  // namespace

// Every process on a console gets its Ctrl-C.
void pass_interruptions_to_jobs() {
  on_interruption([](int signal) { signal == SIGINT ? void() : end_by(signal); });
}

JobOutcome run_job(Job /*job*/, const std::string& request) {
  std::fflush(nullptr);
  Pipe down = make_pipe(), up = make_pipe();
  const std::optional<Child> child = start_child(
      own_program().string().c_str(),
      fmt::format("{}{}", start_of_job_line, reinterpret_cast<std::uintptr_t>(up.writer.get())),
      {down.reader.get(), GetStdHandle(STD_OUTPUT_HANDLE), GetStdHandle(STD_ERROR_HANDLE)},
      up.writer.get());
  if (!child || !down.reader || !up.reader)
    throw Unavailable("cannot start a process for the command", "free some memory");
  down.reader = up.writer = nullptr;
  write_whole(down.writer.get(), request);
  down.writer = nullptr;
  JobOutcome outcome{.reply = read_to_end(up.reader.get())};
  DWORD status = 0;
  WaitForSingleObject(child->process.get(), INFINITE);
  GetExitCodeProcess(child->process.get(), &status);
  if (status <= 0xFF)
    outcome.status = static_cast<int>(status);
  else if (status != STATUS_CONTROL_C_EXIT)
    outcome.cause_of_death = fmt::format("exception {:#x}", status);
  return outcome;
}

void serve_if_started_for(Job job) {
  const std::string line = GetCommandLineA();
  if (!line.starts_with(start_of_job_line)) return;
  const auto channel = reinterpret_cast<HANDLE>(std::stoull(line.substr(start_of_job_line.size())));
  SetHandleInformation(channel, HANDLE_FLAG_INHERIT, 0);
  std::string reply;
  const int status = job(read_to_end(GetStdHandle(STD_INPUT_HANDLE)), reply);
  write_whole(channel, reply);
  std::exit(status);
}

}  // namespace volute::os
