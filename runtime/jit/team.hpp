// The threads of machine code. OpenMP's are not to be had without a compiler, and GCC's hang in the
// child of a fork.
#pragma once

#include "formula/number/integers.hpp"

namespace volute::jit {

using Share = void (*)(void* captures, Size number);

/// Runs the shares on up to so many threads, the caller among them, and waits for all. Each caller
/// has workers of its own, which end with it. If the system gives fewer, the caller does the rest.
void run_shares(Size threads, Size shares, Share share, void* captures) noexcept;

}  // namespace volute::jit
