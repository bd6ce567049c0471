#include "runtime/interruption.hpp"

#include <atomic>
#include <csignal>

#include "os/processes.hpp"

namespace volute {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<int> uninterruptibles;
std::atomic<int> stoppables;
std::atomic<int> waiting_signal;
std::atomic<bool> stop;

void end_when_tidy(int signal) {
  waiting_signal = signal;
  if (uninterruptibles == 0) os::end_by(signal);
}

void on_signal(int signal) {
  if (signal != SIGINT || stoppables == 0 || stop.exchange(true)) end_when_tidy(signal);
}

}  // namespace

void handle_interruptions() { os::on_interruption(on_signal); }

Uninterruptible::Uninterruptible() { ++uninterruptibles; }

Uninterruptible::~Uninterruptible() {
  if (--uninterruptibles == 0 && waiting_signal != 0) end_when_tidy(waiting_signal);
}

Stoppable::Stoppable() { ++stoppables; }

Stoppable::~Stoppable() {
  if (--stoppables == 0) stop = false;
}

bool stop_requested() { return stop; }

}  // namespace volute
