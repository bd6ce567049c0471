// Other processes, and the end of this one.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace volute::os {

/// A program, which is looked up in PATH, and its arguments.
using Command = std::vector<std::string>;

/// As the system's shell splits a line. Nothing if it is more than words.
std::optional<Command> split_command(const std::string& line);

/// Runs it with no input and with both outputs in a new file. Gives its exit status, or as a shell
/// does, 128 plus the signal that ended it. Nothing if it cannot be started. A checkpoint is called
/// often meanwhile. If that throws, the program ends, with those that it runs.
std::optional<int> run_program(const Command& command, const std::filesystem::path& output,
                               const std::function<void()>& checkpoint);

/// Runs `job` where its crash does not end this process, and gives its result, which is below 100.
/// Nothing if it crashed, or was still running after so many seconds. What it changes may be lost:
/// it runs in a fork, or on Windows in a thread.
std::optional<int> run_in_isolation(const std::function<int()>& job, unsigned seconds,
                                    const std::function<void()>& checkpoint = {});

/// Empty if the system does not tell.
std::filesystem::path own_program();

/// For this process and those that it starts.
void set_variable(const std::string& name, const std::string& value);

/// Replaces this process by the command, whose calls go to the library before any other. Throws
/// Unavailable if the system cannot do that, and BadInput if there is no such program.
[[noreturn]] void become_with_preloaded(const Command& command,
                                        const std::filesystem::path& library);

/// The handler gets SIGINT for Ctrl-C, and SIGTERM for a request to end, unless the process was
/// started to ignore them. It may do only what a signal handler may.
void on_interruption(void (*handler)(int signal));

/// Ends the process as that signal does without a handler.
void end_by(int signal);

}  // namespace volute::os
