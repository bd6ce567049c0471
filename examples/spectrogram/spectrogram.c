/* spectrogram SOUND.wav > PICTURE.pgm
 *
 * Reads 16-bit PCM, and draws its first channel: time goes right, and frequency goes up. At 16 kHz,
 * a frame is 25 ms, and there is one every 10 ms. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spectrum.h"

enum { FRAME = SPECTRUM_IN_LEN, BINS = SPECTRUM_OUT_LEN / 2, HOP = 160 };

static void fail(const char* cause) {
  fprintf(stderr, "spectrogram: %s\n", cause);
  exit(2);
}

static unsigned long little_endian(const unsigned char* bytes, int count) {
  return count == 0 ? 0 : bytes[0] + 256 * little_endian(bytes + 1, count - 1);
}

/* Moves to the samples, and gives the bytes that they take, and those of one instant. */
static size_t find_samples(FILE* file, size_t* instant) {
  unsigned char head[16];
  if (fread(head, 12, 1, file) != 1 || memcmp(head + 8, "WAVE", 4) != 0)
    fail("this is no WAV file");
  *instant = 0;
  while (fread(head, 8, 1, file) == 1) {
    long length = (long)little_endian(head + 4, 4);
    if (memcmp(head, "data", 4) == 0 && *instant >= 2) return (size_t)length;
    if (memcmp(head, "fmt ", 4) == 0 && length >= 16 && fread(head, 16, 1, file) == 1) {
      if (little_endian(head + 14, 2) == 16) *instant = little_endian(head + 12, 2);
      length -= 16;
    }
    fseek(file, length + length % 2, SEEK_CUR);
  }
  fail("the file has no samples of 16 bits");
  return 0;
}

/* Fills a column of the picture, from white at full scale to black 90 dB below. */
static void draw_frame(const unsigned char* samples, size_t instant, unsigned char* column,
                       size_t width) {
  float frame[SPECTRUM_IN_LEN], bins[SPECTRUM_OUT_LEN];
  for (int i = 0; i < FRAME; ++i) {
    const long sample = (long)(little_endian(samples + i * instant, 2) ^ 32768) - 32768;
    frame[i] = (float)sample / 32768 * (1 - cosf(6.2831853f * (float)i / FRAME)) * 2 / FRAME;
  }
  spectrum(frame, bins);
  for (int k = 0; k < BINS; ++k) {
    const float decibels = 20 * log10f(hypotf(bins[2 * k], bins[2 * k + 1]) + 1e-9f);
    column[(BINS - 1 - k) * width] = (unsigned char)(255 * fminf(fmaxf(1 + decibels / 90, 0), 1));
  }
}

int main(int argc, char** argv) {
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file) fail("name one WAV file that can be read");
  size_t instant;
  const size_t bytes = find_samples(file, &instant);
  unsigned char* samples = malloc(bytes + 1);
  const size_t count = samples ? fread(samples, instant, bytes / instant, file) : 0;
  if (count < FRAME) fail("the sound is shorter than a frame, or too long for the memory");

  const size_t width = (count - FRAME) / HOP + 1;
  unsigned char* picture = malloc(width * BINS);
  if (!picture) fail("out of memory");
  for (size_t i = 0; i < width; ++i)
    draw_frame(samples + i * HOP * instant, instant, picture + i, width);
  printf("P5\n%zu %d\n255\n", width, BINS);
  fwrite(picture, width, BINS, stdout);
  free(picture);
  free(samples);
  return fclose(file);
}
