// What threads need beyond std::thread.
#pragma once

#include <cstddef>
#include <functional>

namespace volute::os {

/// Runs `work`, which does not throw, on so many threads at once, or on as many as the system
/// allows. The caller is one of them, and the others have stacks as large as a program's first.
void run_on_threads(std::size_t count, const std::function<void()>& work);

/// The threads that `start` starts get no signals, so the program's own threads get them.
void without_signals(const std::function<void()>& start);

/// Any may be null.
struct ForkHandlers {
  void (*before)() = nullptr;
  void (*in_parent)() = nullptr;
  void (*in_child)() = nullptr;
};

/// From now on they are called for each fork, on systems that have forks. Gives whether they are.
bool watch_forks(const ForkHandlers& handlers);

}  // namespace volute::os
