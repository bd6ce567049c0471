#pragma once

#include <sys/wait.h>

#include <cerrno>

namespace volute::os {

/// How the child ended, as `waitpid` encodes it. A process that ignores SIGCHLD is not told that,
/// and gets 0 once the child has gone.
inline int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace volute::os
