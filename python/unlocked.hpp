#pragma once

#include <unistd.h>

#include "python/objects.hpp"

namespace volute::python {

/// Releases the GIL for as long as it lives.
class Unlocked {
 public:
  Unlocked() = default;
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock(); }

  /// Lets Python handle its signals, and throws what that raises, such as KeyboardInterrupt.
  void check_signals() const {
    lock();
    const bool raised = PyErr_CheckSignals() != 0;
    PyEval_SaveThread();
    if (raised) throw PythonError();
  }

 private:
  /// When the interpreter ends, it unwinds a daemon thread that asks for the GIL. That would abort
  /// the process here, so the thread waits for the end instead.
  void lock() const {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) pause();
    }
  }

  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace volute::python
