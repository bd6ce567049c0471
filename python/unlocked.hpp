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

  /// When the interpreter ends, it unwinds a daemon thread that asks for the GIL. That would abort
  /// the process here, so the thread waits for the end instead.
  ~Unlocked() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace volute::python
