// What libvolute_fftw knows in one precision: its settings, its wisdom, and the code that it has
// made. Any number of threads may use it at once, and nothing here throws.
#pragma once

#include <cstdio>

#include "fftw/interface/problem.h"

namespace volute::fftw {

/// Only a C interface uses it, so it names the precision by the bytes of a real.
class Planner {
 public:
  explicit constexpr Planner(std::size_t real_bytes) : real_bytes_(real_bytes) {}

  enum class Outcome { Planned, Failed, OutputsOverlap };

  /// If it has planned, the caller has to release the code's owner.
  Outcome plan(const volute_problem& problem, unsigned flags, volute_code& code) const noexcept;
  static bool takes(const volute_problem& problem, unsigned flags) noexcept;
  /// Another owner of the same code, or null.
  static void* hold(void* owner) noexcept;
  static void release(void* owner) noexcept;

  void set_time_limit(double seconds) const noexcept;
  void set_threads(int threads) const noexcept;
  [[nodiscard]] int threads() const noexcept;

  /// The text is from malloc, and null if there is no memory.
  [[nodiscard]] char* export_wisdom() const noexcept;

  bool import_wisdom(int (*next_character)(void*), void* data) const noexcept;
  void forget_wisdom() const noexcept;
  /// Also forgets the settings, and the code that no plan uses.
  void clean_up() const noexcept;

 private:
  std::size_t real_bytes_;
};

}  // namespace volute::fftw
