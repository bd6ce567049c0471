/* Filters a stream of audio by overlap-save.
 *   convolve TAP... <in.s16 >out.s16
 * Both streams are raw 16-bit samples of one channel, as `sox in.wav -t s16 -c 1 -` writes them. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "filter_block.h"
#include "response_of.h"

enum { BLOCK = FILTER_BLOCK_IN_LEN, STEP = FILTER_BLOCK_OUT_LEN, KEPT = BLOCK - STEP };

static int16_t to_sample(float value) {
  if (!(value > INT16_MIN)) return INT16_MIN;
  if (value >= INT16_MAX) return INT16_MAX;
  return (int16_t)(value + (value < 0 ? -0.5F : 0.5F));
}

int main(int argc, char** argv) {
  float taps[RESPONSE_OF_IN_LEN] = {0}, response[RESPONSE_OF_OUT_LEN];
  int valid = argc > 1 && argc - 1 <= RESPONSE_OF_IN_LEN;
  for (int i = 1; valid && i < argc; ++i) {
    char* end = NULL;
    taps[i - 1] = strtof(argv[i], &end);
    valid = end != argv[i] && *end == '\0';
  }
  if (!valid) {
    fprintf(stderr, "usage: convolve TAP... <in.s16 >out.s16, with up to %d numbers\n",
            RESPONSE_OF_IN_LEN);
    return 2;
  }
  if (response_of(taps, response) != 0) return 1;

  /* A block is the end of the one before it, and then the new samples. */
  float block[BLOCK] = {0}, filtered[STEP];
  int16_t samples[STEP];
  for (size_t count = 0; (count = fread(samples, sizeof *samples, STEP, stdin)) > 0;) {
    memcpy(block, block + STEP, KEPT * sizeof *block);
    for (size_t i = 0; i < count; ++i) block[KEPT + i] = samples[i];
    if (filter_block(block, filtered, response) != 0) return 1;
    for (size_t i = 0; i < count; ++i) samples[i] = to_sample(filtered[i]);
    if (fwrite(samples, sizeof *samples, count, stdout) != count) return 1;
  }
  return ferror(stdin) || fflush(stdout) != 0;
}
