// The mapping of loops to threads.
//
// Threads divide one loop of each step, and wait for one another between steps. Together with
// tiling, this derives the multicore Cooley-Tukey FFT from the four-step rule: A ⊗ I(m) becomes p
// independent copies of A ⊗ I(m/p), and the transposition between two such factors moves whole
// cache lines. The same holds for any other rule, and for batches and dimensions.
//
// Where two shares would meet inside a cache line, a step takes two rounds with a barrier between
// them: each share holds back its last trips, those next to the seam, for the second.
//
// The pass is share_among_threads() of passes.hpp. Here is what other passes need to know of it.
#pragma once

#include "formula/number/integers.hpp"

namespace volute {

/// The longest share of so many trips, against the mean.
constexpr double imbalance(Size trips, Size threads) {
  return static_cast<double>(round_up(trips, threads)) / static_cast<double>(trips);
}

constexpr bool is_balanced(Size trips, Size threads) { return imbalance(trips, threads) <= 1.1; }

}  // namespace volute
