#include "os/threads.hpp"

#include <thread>
#include <vector>

namespace volute::os {

// Every thread has the stack that the program was linked with.
void run_on_threads(std::size_t count, const std::function<void()>& work) {
  std::vector<std::thread> others;
  try {
    while (others.size() + 1 < count) others.emplace_back(work);
  } catch (const std::exception&) {
    // The threads that there are do it all.
  }
  work();
  for (std::thread& other : others) other.join();
}

// Ctrl-C comes in a thread of its own.
void without_signals(const std::function<void()>& start) { start(); }

bool watch_forks(const ForkHandlers& /*handlers*/) { return false; }

}  // namespace volute::os
