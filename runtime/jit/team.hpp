// The threads of machine code. OpenMP's are not to be had without a compiler, and GCC's hang in the
// child of a fork.
#pragma once

#include "formula/number/integers.hpp"

namespace volute::jit {

using Share = void (*)(void* captures, Size number);

/// Runs the shares on up to so many threads, the caller among them, and waits for all. Each caller
/// has workers of its own, which end with it. If the system gives fewer, the caller does the rest.
void run_shares(Size threads, Size shares, Share share, void* captures) noexcept;

/// Ends the workers of the calling thread. It gets new ones when it needs them.
void dismiss_workers() noexcept;

/// A program's own way to run `work` on each of so many jobs of `bytes` each, as FFTW defines it.
using ParallelLoop = void (*)(void* (*work)(char*), char* jobs, std::size_t bytes, int count,
                              void* data);

/// From now on, run_shares() uses that loop in place of workers, unless it is null. No code may be
/// running meanwhile.
void run_shares_through(ParallelLoop loop, void* data) noexcept;

}  // namespace volute::jit
