/* What the page calls. It writes samples into the module's memory, and reads decibels from there.
 */
#include "levels.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

static float input[LEVELS_IN_LEN], output[LEVELS_OUT_LEN];
static char scratch[LEVELS_WORK_BYTES + 1];

int EXPORT(sampleCount)(void) { return LEVELS_IN_LEN; }
float* EXPORT(samples)(void) { return input; }

int EXPORT(binCount)(void) { return LEVELS_OUT_LEN; }
float* EXPORT(decibels)(void) { return output; }

/* Tables of this size are constants, so this needs no set-up and no heap. */
void EXPORT(transform)(void) { levels_work(input, output, scratch); }
