#include "os/threads.hpp"

#include <pthread.h>

#include <csignal>
#include <new>
#include <vector>

namespace volute::os {

// macOS gives a std::thread 512 KiB of stack, and musl 128 KiB.
void run_on_threads(std::size_t count, const std::function<void()>& work) {
  constexpr std::size_t stack_bytes = std::size_t{8} << 20;
  using Work = const std::function<void()>*;
  const auto run = [](void* argument) -> void* {
    (**static_cast<Work*>(argument))();
    return nullptr;
  };
  Work shared = &work;
  std::vector<pthread_t> others;
  others.reserve(count);
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) throw std::bad_alloc();
  pthread_attr_setstacksize(&attributes, stack_bytes);
  for (pthread_t thread{};
       others.size() + 1 < count && pthread_create(&thread, &attributes, run, &shared) == 0;)
    others.push_back(thread);
  pthread_attr_destroy(&attributes);
  work();
  for (const pthread_t thread : others) pthread_join(thread, nullptr);
}

void without_signals(const std::function<void()>& start) {
  struct Blocked {
    sigset_t before{};
    ~Blocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  } blocked;
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &blocked.before);
  start();
}

bool watch_forks(const ForkHandlers& handlers) {
  return pthread_atfork(handlers.before, handlers.in_parent, handlers.in_child) == 0;
}

}  // namespace volute::os
