/* The timing loop of bench/compilers. */
#include <time.h>

typedef int (*plain_function)(const void*, void*);
typedef int (*diagonal_function)(const void*, void*, const void*);

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The seconds that one call takes, as the mean of so many. `diagonal` is NULL if the function takes
 * none. The result is negative if a call fails. The calls start so many lines further down the
 * stack, because its place in a page can alias with the arrays, in favour of one build. */
double repeat(void (*function)(void), long calls, long lines, const void* in, void* out,
              const void* diagonal) {
  volatile char padding[64 * lines + 1];
  padding[0] = 0;
  int failed = padding[0];
  const double start = now();
  if (diagonal) {
    for (long i = 0; i < calls; ++i) failed |= ((diagonal_function)function)(in, out, diagonal);
  } else {
    for (long i = 0; i < calls; ++i) failed |= ((plain_function)function)(in, out);
  }
  return failed ? -1 : (now() - start) / (double)calls;
}
