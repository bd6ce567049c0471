/* Log-mel frames with FFTW, and loops that the compiler vectorises. See bench/chains. */
#include <fftw3.h>
#include <math.h>
#include <stdint.h>

enum { POINTS = 400, HOP = 160, BINS = POINTS / 2 + 1, BANDS = 80, WIDTH = 16, FRAMES = 16 };

static _Alignas(64) float window[POINTS], samples[POINTS], spectrum[2 * BINS];
/* A band has at most WIDTH weights from its first bin on. Each vector holds one bin of FRAMES. */
static _Alignas(64) float weights[BANDS][WIDTH], power[BINS + WIDTH][FRAMES], mel[BANDS][FRAMES];
static int first[BANDS], width[BANDS], widest_of_four[BANDS / 4];
static long frames;
static fftwf_plan plan;

int prepare(const float* hann, const float* matrix, long count) {
  frames = count;
  plan = fftwf_plan_dft_r2c_1d(POINTS, samples, (fftwf_complex*)spectrum, FFTW_PATIENT);
  for (int j = 0; j < POINTS; ++j) window[j] = hann[j];
  for (int band = 0; band < BANDS; ++band) {
    const float* row = matrix + band * BINS;
    while (row[first[band]] == 0) ++first[band];
    for (int k = first[band]; k < BINS && row[k] != 0; ++k) {
      if (width[band] == WIDTH) return 1;
      weights[band][width[band]++] = row[k];
    }
    if (width[band] > widest_of_four[band / 4]) widest_of_four[band / 4] = width[band];
  }
  return 0;
}

static void transform(const int16_t* restrict frame) {
  for (int j = 0; j < POINTS; ++j) samples[j] = frame[j] * window[j];
  fftwf_execute(plan);
}

static float power_at(int k) {
  return spectrum[2 * k] * spectrum[2 * k] + spectrum[2 * k + 1] * spectrum[2 * k + 1];
}

static void take_logarithms(float* restrict out, long count) {
  for (long i = 0; i < count; ++i) out[i] = log10f(fmaxf(out[i], 1e-10F));
}

typedef float Four __attribute__((vector_size(16), aligned(4)));

/* The sums of neighbouring pairs. */
static Four halved(Four a, Four b) {
  return __builtin_shufflevector(a, b, 0, 2, 4, 6) + __builtin_shufflevector(a, b, 1, 3, 5, 7);
}

/* Four bands at a time, each with four weights at a time. */
int one_frame(const int16_t* in, float* restrict out) {
  static _Alignas(64) float own[BINS + WIDTH];
  transform(in);
  for (int k = 0; k < BINS; ++k) own[k] = power_at(k);
  for (int band = 0; band < BANDS; band += 4) {
    Four sums[4] = {{0}};
    for (int k = 0; k < widest_of_four[band / 4]; k += 4) {
      for (int i = 0; i < 4; ++i)
        sums[i] += *(const Four*)&weights[band + i][k] * *(const Four*)&own[first[band + i] + k];
    }
    *(Four*)&out[band] = halved(halved(sums[0], sums[1]), halved(sums[2], sums[3]));
  }
  take_logarithms(out, BANDS);
  return 0;
}

int frame_by_frame(const int16_t* in, float* out) {
  for (long frame = 0; frame < frames; ++frame) one_frame(in + frame * HOP, out + frame * BANDS);
  return 0;
}

/* The bands of FRAMES frames are summed side by side. That has to divide the count. */
int frames_in_lanes(const int16_t* in, float* restrict out) {
  for (long start = 0; start < frames; start += FRAMES, out += BANDS * FRAMES) {
    for (int lane = 0; lane < FRAMES; ++lane) {
      transform(in + (start + lane) * HOP);
      for (int k = 0; k < BINS; ++k) power[k][lane] = power_at(k);
    }
    for (int band = 0; band < BANDS; ++band) {
      float sums[FRAMES] = {0};
      for (int k = 0; k < width[band]; ++k) {
#pragma omp simd
        for (int lane = 0; lane < FRAMES; ++lane)
          sums[lane] += weights[band][k] * power[first[band] + k][lane];
      }
      for (int lane = 0; lane < FRAMES; ++lane) mel[band][lane] = sums[lane];
    }
    for (int lane = 0; lane < FRAMES; ++lane) {
      for (int band = 0; band < BANDS; ++band) out[lane * BANDS + band] = mel[band][lane];
    }
    take_logarithms(out, BANDS * FRAMES);
  }
  return 0;
}
