/* Problems past the limit of one generated function, in single precision. Each transforms an
 * impulse, and is checked at a sample of places. The arguments name them. */
#include "checks.h"

static int is_root(const float* value, double turns) {
  return hypot(value[0] - cos(2 * M_PI * turns), value[1] + sin(2 * M_PI * turns)) < 1e-5;
}

static float* zeros(size_t reals) {
  float* const x = calloc(reals, sizeof *x);
  CHECK(x);
  return x;
}

static void execute(fftwf_plan plan) {
  CHECK(plan);
  fftwf_execute(plan);
  fftwf_destroy_plan(plan);
}

/* Transform i has its impulse at i mod n. */
static void batch(int interleaved) {
  const int n = 96, count = 1400003, stride = interleaved ? count : 1,
            distance = interleaved ? 1 : n;
  const fftwf_r2r_kind kind = FFTW_R2HC;
  float* const x = zeros((size_t)n * count);
  for (size_t i = 0; i < (size_t)count; ++i) x[i * distance + i % n * stride] = 1;
  execute(fftwf_plan_many_r2r(1, &n, count, x, NULL, stride, distance, x, NULL, stride, distance,
                              &kind, FFTW_ESTIMATE));
  for (size_t i = 0; i < (size_t)count; ++i) {
    const float bin[] = {x[i * distance + stride], x[i * distance + (size_t)(n - 1) * stride]};
    CHECK(is_root(bin, (double)i / n));
  }
  free(x);
}

/* There and back, in place. */
static void volume(void) {
  const size_t a = 520, b = 500, c = 528, bins = c / 2 + 1, at = (b * 3 + 5) * 2 * bins + 7;
  float* const x = zeros(a * b * 2 * bins);
  x[at] = 1;
  execute(fftwf_plan_dft_r2c_3d(a, b, c, x, (fftwf_complex*)x, FFTW_ESTIMATE));
  for (size_t i = 0; i < a * b * bins; i += 1013)
    CHECK(is_root(x + 2 * i,
                  3.0 * (i / bins / b) / a + 5.0 * (i / bins % b) / b + 7.0 * (i % bins) / c));
  execute(fftwf_plan_dft_c2r_3d(a, b, c, (fftwf_complex*)x, x, FFTW_ESTIMATE));
  for (size_t i = at % 1013; i < a * b * 2 * bins; i += 1013)
    CHECK(i % (2 * bins) >= c || fabs(x[i] / (double)(a * b * c) - (i == at)) < 1e-5);
  free(x);
}

static void transposition(void) {
  const fftwf_iodim loops[] = {{9001, 15000, 1}, {15000, 1, 9001}};
  float* const x = zeros(9001 * 15000);
  for (size_t i = 0; i < 9001 * 15000; ++i) x[i] = i % 65521;
  execute(fftwf_plan_guru_r2r(0, NULL, 2, loops, x, x, NULL, FFTW_ESTIMATE));
  for (size_t i = 0; i < 9001 * 15000; i += 101)
    CHECK(x[i] == (i % 9001 * 15000 + i / 9001) % 65521);
  free(x);
}

static void line(void) {
  const size_t n = 1 << 28;
  float *const x = zeros(2 * n), *const y = zeros(2 * n);
  x[2 * 12345] = 1;
  execute(fftwf_plan_dft_1d(n, (fftwf_complex*)x, (fftwf_complex*)y, FFTW_FORWARD, FFTW_ESTIMATE));
  for (size_t i = 0; i < n; i += 1013) CHECK(is_root(y + 2 * i, (double)(i * 12345 % n) / n));
  free(x);
  free(y);
}

int main(int count, char** words) {
  for (int i = 1; i < count; ++i) {
    if (strcmp(words[i], "rows") == 0 || strcmp(words[i], "columns") == 0) {
      batch(words[i][0] == 'c');
    } else if (strcmp(words[i], "volume") == 0) {
      volume();
    } else if (strcmp(words[i], "transposition") == 0) {
      transposition();
    } else {
      line();
    }
  }
  return 0;
}
