#include "runtime/jit/team.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "os/threads.hpp"

namespace volute::jit {
namespace {

/// Every so many of the shares, from the first on.
struct Job {
  Share share = nullptr;
  void* captures = nullptr;
  Size first = 0;
  Size step = 0;
  Size shares = 0;

  void run() const {
    for (Size number = first; number < shares; number += step) share(captures, number);
  }
};

/// Waits awake, for a while at most, and gives whether the condition has come to hold.
template <class Condition>
bool spin_until(Condition holds) {
  // Waking a thread takes as long as a transform of some thousand points.
  constexpr std::chrono::microseconds patience(500);
  constexpr int looks = 2000;
  for (const auto start = std::chrono::steady_clock::now();;) {
    for (int look = 0; look < looks; ++look) {
      if (holds()) return true;
    }
    if (std::chrono::steady_clock::now() - start > patience) return false;
    std::this_thread::yield();
  }
}

class alignas(64) Worker {
 public:
  Worker() : thread_([this] { serve(); }) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    announce(State::Dismissed);
    thread_.join();
  }

  void post(const Job& job) {
    job_ = job;
    announce(State::Posted);
  }

  /// The caller does a job that the worker has not even begun.
  void finish() {
    if (State posted = State::Posted; state_.compare_exchange_strong(posted, State::Idle))
      return job_.run();
    wait_until([&] { return state_ == State::Idle; });
  }

 private:
  enum class State { Idle, Posted, Running, Dismissed };

  void serve() {
    for (;;) {
      wait_until([&] { return state_ != State::Idle; });
      State found = State::Posted;
      if (state_.compare_exchange_strong(found, State::Running)) {
        job_.run();
        announce(State::Idle);
      }
      if (found == State::Dismissed) return;
    }
  }

  template <class Condition>
  void wait_until(Condition holds) {
    if (holds() || spin_until(holds)) return;
    std::unique_lock guard(lock_);
    ++sleepers_;
    changed_.wait(guard, holds);
    --sleepers_;
  }

  void announce(State state) {
    state_ = state;
    if (sleepers_ == 0) return;
    const std::lock_guard guard(lock_);
    changed_.notify_all();
  }

  std::atomic<State> state_ = State::Idle;
  std::atomic<int> sleepers_ = 0;
  Job job_;
  std::mutex lock_;
  std::condition_variable changed_;
  std::thread thread_;
};

/// Destructors of the program's own may still call a function after the team's has run.
thread_local bool is_dissolved = false;

struct Team {
  std::vector<std::unique_ptr<Worker>> workers;

  ~Team() { is_dissolved = true; }
};

thread_local Team team;

/// The child of a fork has only the thread that forked, so its workers can only be forgotten.
void forget_workers() {
  if (is_dissolved) return;
  for (std::unique_ptr<Worker>& worker : team.workers) static_cast<void>(worker.release());
  team.workers.clear();
}

[[maybe_unused]] const bool watches_forks = os::watch_forks({.in_child = forget_workers});

void hire(Size count) try {
  os::without_signals([count] {
    while (count_of(team.workers) < count) team.workers.push_back(std::make_unique<Worker>());
  });
} catch (const std::exception&) {
  // The system allows no more threads.
}

struct ForeignThreads {
  ParallelLoop loop;
  void* data;

  /// It allocates nothing, so it takes so many jobs at most.
  void run(Size threads, Size shares, Share share, void* captures) const {
    std::array<Job, 64> jobs;
    const Size count = std::min(threads, count_of(jobs));
    for (Size i = 0; i < count; ++i) jobs.at(i) = {share, captures, i, count, shares};
    const auto work = [](char* job) -> void* {
      reinterpret_cast<Job*>(job)->run();
      return nullptr;
    };
    loop(work, reinterpret_cast<char*>(jobs.data()), sizeof(Job), static_cast<int>(count), data);
  }
};

constinit ForeignThreads foreign_threads{};

}  // namespace

void dismiss_workers() noexcept {
  if (!is_dissolved) team.workers.clear();
}

void run_shares_through(ParallelLoop loop, void* data) noexcept { foreign_threads = {loop, data}; }

void run_shares(Size threads, Size shares, Share share, void* captures) noexcept {
  const Size wanted = std::min(threads, shares) - 1;
  if (wanted <= 0 || is_dissolved) return Job{share, captures, 0, 1, shares}.run();
  if (foreign_threads.loop != nullptr)
    return foreign_threads.run(wanted + 1, shares, share, captures);
  const std::vector<std::unique_ptr<Worker>>& workers = team.workers;
  if (count_of(workers) < wanted) hire(wanted);
  const Size helpers = std::min(wanted, count_of(workers));
  for (Size i = 0; i < helpers; ++i)
    workers[i]->post({share, captures, i + 1, helpers + 1, shares});
  Job{share, captures, 0, helpers + 1, shares}.run();
  for (Size i = 0; i < helpers; ++i) workers[i]->finish();
}

}  // namespace volute::jit
