/* What the test programs for FFTW's interface have in common. */
#include <fftw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
  ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

/* Whether a forward plan of n points takes an impulse at 1 to the roots of unity. */
static inline int transforms_impulse(fftw_plan plan, int n) {
  fftw_complex *const x = fftw_alloc_complex(n), *const y = fftw_alloc_complex(n);
  int right = 1;
  CHECK(x && y);
  memset(x, 0, n * sizeof *x);
  x[1][0] = 1;
  fftw_execute_dft(plan, x, y);
  for (int k = 0; k < n; ++k)
    right &= hypot(y[k][0] - cos(2 * M_PI * k / n), y[k][1] + sin(2 * M_PI * k / n)) < 1e-13;
  fftw_free(x);
  fftw_free(y);
  return right;
}

/* How many lines of a file have a word. */
static inline int count_lines(const char* name, const char* word) {
  FILE* const file = fopen(name, "r");
  int count = 0;
  for (char line[1024]; fgets(line, sizeof line, file);) count += strstr(line, word) != NULL;
  fclose(file);
  return count;
}
