/* Finds the strongest tone in 64 samples. */
#include "bins.h"
#include "board.h"

void firmware(void) {
  static float samples[BINS_IN_LEN], spectrum[BINS_OUT_LEN],
      work[BINS_WORK_BYTES / sizeof(float) + 1];
  for (int i = 0; i < BINS_IN_LEN; ++i) samples[i] = read_sample();
  bins_work(samples, spectrum, work);

  int strongest = 0;
  float most = 0;
  for (int k = 1; 2 * k < BINS_OUT_LEN; ++k) {
    const float power =
        spectrum[2 * k] * spectrum[2 * k] + spectrum[2 * k + 1] * spectrum[2 * k + 1];
    if (power > most) {
      most = power;
      strongest = k;
    }
  }
  report(strongest);
}
