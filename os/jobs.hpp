// The jobs of a prompt. Each has a process of its own, with the prompt's outputs and no input, so
// no error, no lack of memory and no Ctrl-C can end the prompt or harm its state.
#pragma once

#include <optional>
#include <string>

namespace volute::os {

/// It gets a request and may leave a reply, both of any bytes, and gives an exit status.
using Job = int (*)(const std::string& request, std::string& reply);

struct JobOutcome {
  /// None if it did not get to its end.
  std::optional<int> status{};
  std::string reply{};
  /// Why it did not, unless that was Ctrl-C.
  std::string cause_of_death{};
};

/// From now on, Ctrl-C goes to the job that is running, or drops the line that is being typed.
void pass_interruptions_to_jobs();

/// Throws Unavailable if there is no process to be had.
JobOutcome run_job(Job job, const std::string& request);

/// A system without fork starts the program again for a job, so `main` calls this first, with the
/// program's only kind of job. It does not return in such a process.
void serve_if_started_for(Job job);

}  // namespace volute::os
