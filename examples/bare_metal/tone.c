/* Finds the strongest tone in 256 samples. */
#include "bins.h"
#include "board.h"

void firmware(void) {
  /* The samples, and then their spectrum. The transform needs no scratch. */
  static int16_t values[BINS_OUT_LEN];
  for (int i = 0; i < 256; ++i) values[i] = read_sample();
  bins(values, values);

  int strongest = 0;
  int64_t most = 0;
  for (int k = 1; 2 * k < BINS_OUT_LEN; ++k) {
    const int64_t re = values[2 * k], im = values[2 * k + 1], power = re * re + im * im;
    if (power > most) {
      most = power;
      strongest = k;
    }
  }
  report(strongest);
}
