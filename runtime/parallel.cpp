#include "runtime/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

#include "os/threads.hpp"

namespace volute {

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::vector<std::exception_ptr> failures(count);
  static thread_local bool is_worker = false;
  const std::size_t threads = std::min<std::size_t>(
      count, is_worker || count == 1 ? 1 : std::thread::hardware_concurrency());
  std::atomic<std::size_t> next = 0;
  os::run_on_threads(threads, [&] {
    const bool was_worker = std::exchange(is_worker, is_worker || threads > 1);
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        body(i);
      } catch (...) {
        failures[i] = std::current_exception();
        next = count;
      }
    }
    is_worker = was_worker;
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace volute
