#include "runtime/background.hpp"

#include <atomic>
#include <cstdlib>
#include <future>
#include <thread>

#include "os/threads.hpp"

namespace volute {
namespace {

std::atomic<int> running_jobs;
std::atomic<bool> watches_exit;
std::atomic<bool> process_is_ending;

[[maybe_unused]] const bool forgets_jobs_in_forks =
    os::watch_forks({.in_child = [] { running_jobs = 0; }});

/// No job may run while the process destroys its tables.
void end_all_jobs() {
  process_is_ending = true;
  while (running_jobs > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

struct Abandoned {};

struct RunningJob {
  BackgroundJob job;
  std::atomic<bool> is_abandoned = false;
  std::promise<void> outcome{};

  void run() {
    try {
      job([this] { is_abandoned || process_is_ending ? throw Abandoned() : void(); });
      outcome.set_value();
    } catch (...) {
      // A caller that is still waiting when the process ends is better left waiting.
      if (!process_is_ending) outcome.set_exception(std::current_exception());
    }
  }
};

}  // namespace

void run_in_background(const std::function<void()>& checkpoint, BackgroundJob job) {
  if (!checkpoint) return job({});
  checkpoint();
  if (!watches_exit.exchange(true)) std::atexit(end_all_jobs);
  if (process_is_ending) return job({});
  const auto running = std::make_shared<RunningJob>();
  running->job = std::move(job);
  std::future<void> outcome = running->outcome.get_future();
  ++running_jobs;
  try {
    std::thread([own = running]() mutable {
      own->run();
      own.reset();
      --running_jobs;
    }).detach();
  } catch (const std::exception&) {
    // The system allows no more threads.
    --running_jobs;
    return running->job({});
  }
  try {
    while (outcome.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready)
      checkpoint();
  } catch (...) {
    running->is_abandoned = true;
    throw;
  }
  outcome.get();
}

}  // namespace volute
