/* Prints FFTW's time over that of the library of sizes.toml, for each size among the arguments. */
#include "sizes.h"

#include <fftw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { rounds = 31, points_of_a_round = 1 << 18 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const int n = atoi(argv[i]), calls = points_of_a_round / n;
    fftwf_complex *in = aligned_alloc(64, 64 * n), *out = aligned_alloc(64, 64 * n);
    const fftwf_plan plan = fftwf_plan_dft_1d(n, in, out, FFTW_FORWARD, FFTW_MEASURE);
    const sizes_dft_f32_fn ours = sizes_dft_f32(n);
    for (int j = 0; j < n; ++j) in[j][0] = (float)(j % 7), in[j][1] = (float)(j % 5);
    double ratios[rounds];
    for (int round = 0; round < rounds; ++round) {
      const double start = now();
      for (int call = 0; call < calls; ++call) fftwf_execute(plan);
      const double middle = now();
      for (int call = 0; call < calls; ++call) ours(in[0], out[0]);
      ratios[round] = (middle - start) / (now() - middle);
    }
    qsort(ratios, rounds, sizeof *ratios, ascending);
    printf("%f\n", ratios[rounds / 2]);
    fftwf_destroy_plan(plan);
    free(in), free(out);
  }
  return 0;
}
