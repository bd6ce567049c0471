#include "os/windows/win32.hpp"

#include <mutex>

namespace volute::os {

std::optional<Child> start_child(const char* program, std::string line,
                                 const StandardHandles& streams, HANDLE further) {
  const Handle family = owned(CreateJobObjectA(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(family.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);

  STARTUPINFOA start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdInput = streams.input;
  start.hStdOutput = streams.output;
  start.hStdError = streams.error;
  const auto mark = [&](DWORD flag) {
    for (HANDLE handle : {streams.input, streams.output, streams.error, further})
      SetHandleInformation(handle, HANDLE_FLAG_INHERIT, flag);
  };
  // A child gets every handle that is marked at that moment, also those for another thread's child.
  static std::mutex one_at_a_time;
  const std::lock_guard guard(one_at_a_time);
  PROCESS_INFORMATION started{};
  mark(HANDLE_FLAG_INHERIT);
  const bool runs = CreateProcessA(program, line.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED,
                                   nullptr, nullptr, &start, &started) != 0;
  mark(0);
  if (!runs) return std::nullopt;
  AssignProcessToJobObject(family.get(), started.hProcess);
  ResumeThread(owned(started.hThread).get());
  return Child{owned(started.hProcess), family};
}

}  // namespace volute::os
