#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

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
    const std::exception_ptr raised =
        PyErr_CheckSignals() != 0 ? std::make_exception_ptr(nanobind::python_error()) : nullptr;
    PyEval_SaveThread();
    if (raised) std::rethrow_exception(raised);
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
