/* What FFTW's interface adds to a call of the committed library, and how long it takes to make a
 * plan.
 *
 *   cmake -S generated -B build/vfft && cmake --build build/vfft
 *   cc -O2 -Igenerated bench/fftw_calls.c build/vfft/libvfft.a && ./a.out
 */
#include <stdio.h>
#include <time.h>

#include "fftw3.h"
#include "vfft.h"

enum { ROUNDS = 200, CALLS = 2000 };

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

#define TIME(best, statement)                            \
  do {                                                   \
    const double start = nanoseconds();                  \
    for (int call = 0; call < CALLS; ++call) statement;  \
    const double each = (nanoseconds() - start) / CALLS; \
    if (round == 0 || each < best) best = each;          \
  } while (0)

int main(void) {
  static _Alignas(64) fftwf_complex in[1024], out[1024];
  puts(
      "| DFT | direct | fftwf_execute | fftwf_execute_dft | making and destroying a plan |\n| --- "
      "| --- | --- | --- | --- |");
  for (int n = 16; n <= 1024; n *= 4) {
    const vfft_dft_f32_fn direct = vfft_dft_f32((size_t)n);
    const fftwf_plan plan = fftwf_plan_dft_1d(n, in, out, FFTW_FORWARD, FFTW_MEASURE);
    double best[4];
    for (int round = 0; round < ROUNDS; ++round) {
      TIME(best[0], direct(in[0], out[0]));
      TIME(best[1], fftwf_execute(plan));
      TIME(best[2], fftwf_execute_dft(plan, in, out));
      TIME(best[3], fftwf_destroy_plan(fftwf_plan_dft_1d(n, in, out, FFTW_FORWARD, FFTW_MEASURE)));
    }
    printf("| %d | %.1f ns | %.1f ns | %.1f ns | %.0f ns |\n", n, best[0], best[1], best[2],
           best[3]);
    fftwf_destroy_plan(plan);
  }
  return 0;
}
