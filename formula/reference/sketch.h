/* A test cannot carry the exact result of a large transform, so it carries a sketch: each output
 * is added to one of a few sums, with a pseudo-random sign. The sketch of an error has about the
 * error's norm, and exactly that if there are no more outputs than sums. */
#ifndef VOLUTE_SKETCH_H
#define VOLUTE_SKETCH_H

#include <stdint.h>

static inline uint64_t volute_sketch_scrambled(uint64_t x) {
  for (int round = 0; round < 3; ++round) x = ((x ^ (x >> 29U)) + 1) * 0x9E3779B97F4A7C15U;
  return x;
}

/* The input with this number: uniform in [-1, 1), and exact in a float. */
static inline double volute_sketch_input(uint64_t number) {
  return (double)(volute_sketch_scrambled(2 * number) >> 40U) / 8388608 - 1;
}

static inline int volute_sketch_sign(uint64_t output) {
  return volute_sketch_scrambled(2 * output + 1) >> 63U != 0 ? -1 : 1;
}

/* A sum is kept as two doubles, of which the second holds what the first has rounded off. */
static inline void volute_sketch_add(double sum[2], double x) {
  const double total = sum[0] + x, from_x = total - sum[0];
  sum[1] += (sum[0] - (total - from_x)) + (x - from_x);
  sum[0] = total;
}

#endif
