/* Lets a hot spot spread over a periodic plate, by damping each wave in it. This is written for
 * FFTW, and knows nothing of Volute. */
#include <complex.h>
/* It has to come second, for fftw_complex to be the complex type of C. */
#include <fftw3.h>
#include <math.h>
#include <stdio.h>

enum { ROWS = 8, COLUMNS = 12, BINS = COLUMNS / 2 + 1 };

int main(void) {
  const double turn = 2 * acos(-1), time = 1.5;
  double* plate = fftw_alloc_real(ROWS * COLUMNS);
  fftw_complex* waves = fftw_alloc_complex(ROWS * BINS);
  fftw_plan forward = fftw_plan_dft_r2c_2d(ROWS, COLUMNS, plate, waves, FFTW_MEASURE);
  fftw_plan backward = fftw_plan_dft_c2r_2d(ROWS, COLUMNS, waves, plate, FFTW_MEASURE);
  if (!forward || !backward) return 1;

  for (int i = 0; i < ROWS * COLUMNS; ++i) plate[i] = i == 3 * COLUMNS + 4 ? 1000 : 20;
  fftw_execute(forward);
  for (int i = 0; i < ROWS * BINS; ++i) {
    const double rate =
        4 - 2 * cos(turn * (i / BINS) / ROWS) - 2 * cos(turn * (i % BINS) / COLUMNS);
    waves[i] *= exp(-rate * time) / (ROWS * COLUMNS);
  }
  fftw_execute(backward);
  for (int i = 0; i < ROWS * COLUMNS; ++i)
    printf("%.6f%c", plate[i], (i + 1) % COLUMNS ? ' ' : '\n');

  fftw_destroy_plan(forward);
  fftw_destroy_plan(backward);
  fftw_free(plate);
  fftw_free(waves);
  fftw_cleanup();
  return 0;
}
