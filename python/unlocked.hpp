#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>
#include <memory>

namespace volute::python {

/// Releases the GIL for as long as it lives.
class Unlocked {
 public:
  Unlocked() = default;
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock(); }

  /// Throws what Python's handler of a pending signal raises, such as KeyboardInterrupt.
  void check_signals() {
    lock();
    const std::unique_ptr<Unlocked, void (*)(Unlocked*)> again(
        this, [](Unlocked* self) { self->state_ = PyEval_SaveThread(); });
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
  }

 private:
  /// When the interpreter ends, it unwinds a daemon thread that asks for the GIL. That would abort
  /// the process here, so the thread waits for the end instead.
  void lock() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) pause();
    }
  }

  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace volute::python
