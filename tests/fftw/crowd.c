/* Sixteen threads plan, execute and destroy at once. Some of their problems are the same. */
#include <pthread.h>

#include "checks.h"

enum { THREADS = 16, ROUNDS = 12, SHARED = 3000 };

static fftw_plan shared;

static void* work(void* argument) {
  const int own = (int)(size_t)argument;
  fftw_complex arrays[2];
  for (int round = 0; round < ROUNDS; ++round) {
    const int n = round == 5 ? 40000 : round % 2 ? 30 + round : 100 + 61 * own + round;
    if (round % 3 == 2) fftw_plan_with_nthreads(1 + own % 3);
    const fftw_plan plan = fftw_plan_dft_1d(n, arrays, arrays + 1, FFTW_FORWARD,
                                            round % 4 == 0 ? FFTW_MEASURE : FFTW_ESTIMATE),
                    copy = fftw_copy_plan(shared);
    CHECK(plan && transforms_impulse(plan, n));
    CHECK(transforms_impulse(shared, SHARED) && transforms_impulse(copy, SHARED));
    fftw_destroy_plan(plan);
    fftw_destroy_plan(copy);
    if ((own + round) % 8 != 0) continue;
    char* const wisdom = fftw_export_wisdom_to_string();
    fftw_forget_wisdom();
    CHECK(fftw_import_wisdom_from_string(wisdom));
    free(wisdom);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  fftw_complex arrays[2];
  pthread_attr_t small;
  CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 128 << 10) == 0);
  CHECK(fftw_init_threads());
  shared = fftw_plan_dft_1d(SHARED, arrays, arrays + 1, FFTW_FORWARD, FFTW_ESTIMATE);
  for (size_t i = 0; i < THREADS; ++i)
    CHECK(pthread_create(&threads[i], &small, work, (void*)i) == 0);
  for (size_t i = 0; i < THREADS; ++i) pthread_join(threads[i], NULL);
  fftw_destroy_plan(shared);
  fftw_cleanup_threads();
  return 0;
}
