/* Measures what one core cannot exceed: its rates of arithmetic, and the time to move so many
 * bytes. cc -O2 -march=native limits.c -o limits && ./limits BYTES... It prints one JSON object. A
 * rate is bytes of results per second, so it serves both precisions. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined __AVX512F__
#define VECTOR_BYTES 64
#elif defined __AVX__
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef double Vector __attribute__((vector_size(VECTOR_BYTES)));

/* Enough independent chains to fill four pipes, and few enough for sixteen registers. */
enum { CHAINS = 14, STEPS = 20000, ROUNDS = 200 };

static volatile double seed = 1e-9;
static volatile double sink;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The first `fused` chains are multiply-adds, and the others additions. */
static inline __attribute__((always_inline)) double rate_of(int fused) {
  double best = 1e300;
  for (int round = 0; round < ROUNDS; ++round) {
    const Vector small = seed - (Vector){0};
    Vector x[CHAINS];
#pragma GCC unroll 16
    for (int i = 0; i < CHAINS; ++i) x[i] = small + (double)i;
    const double start = now();
    for (int step = 0; step < STEPS; ++step) {
#pragma GCC unroll 16
      for (int i = 0; i < CHAINS; ++i) x[i] = i < fused ? x[i] * small + small : x[i] + small;
    }
#pragma GCC unroll 16
    for (int i = 1; i < CHAINS; ++i) x[0] += x[i];
    for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(double); ++lane) sink += x[0][lane];
    const double time = now() - start;
    if (time < best) best = time;
  }
  return (double)CHAINS * STEPS * VECTOR_BYTES / best;
}

/* A copy that reads and writes so many bytes together. */
static double copy_seconds(size_t bytes) {
  /* The C library's overhead hides the time of a shorter copy, which is taken to be in proportion.
   */
  const size_t half = bytes < 16384 ? 8192 : (bytes / 2 + 63) / 64 * 64;
  const size_t times = 1 + ((size_t)1 << 22U) / half;
  char* const memory = aligned_alloc(64, 2 * half + 2048);
  if (!memory) abort();
  memset(memory, 1, 2 * half + 2048);
  void* (*volatile copy)(void*, const void*, size_t) = memcpy;
  double best = 1e300;
  for (int round = 0; round < 30; ++round) {
    const double start = now();
    for (size_t i = 0; i < times; ++i) copy(memory + half + 2048, memory, half);
    const double time = (now() - start) / (double)times;
    if (time < best) best = time;
  }
  free(memory);
  return best * (double)bytes / (double)(2 * half);
}

int main(int argc, char** argv) {
  printf("{\"additions\": %g, \"multiplications\": %g, \"both\": %g, \"copy_seconds\": {",
         rate_of(0), rate_of(CHAINS), rate_of(CHAINS / 2 + 1));
  for (int i = 1; i < argc; ++i)
    printf("%s\"%s\": %g", i > 1 ? ", " : "", argv[i], copy_seconds(strtoull(argv[i], NULL, 10)));
  puts("}}");
  return 0;
}
