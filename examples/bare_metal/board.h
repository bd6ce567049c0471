/* All that the firmware needs of its board. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

int16_t read_sample(void);
void report(int value);

/* The board calls this after a reset. */
void firmware(void);

#endif
