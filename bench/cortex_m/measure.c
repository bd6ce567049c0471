/* Runs a transform on the file `in`, and writes the file `out`. It prints the instructions and the
 * bytes of stack that the call took. The board's clock has to count instructions. */
#include <stdint.h>
#include <stdio.h>

void prepare(void);
/* Gives the array that has the result. */
void* transform(void* in, void* out);

#define SYSTICK ((volatile uint32_t*)0xE000E010)
enum { array_words = 1 << 14, stack_words = 1 << 13, paint = 0x5A5AA5A5, known_trips = 100000 };

static uint32_t in[array_words] __attribute__((aligned(16))),
    out[array_words] __attribute__((aligned(16)));

static uint32_t ticks_since(uint32_t start) { return (start - SYSTICK[2]) & 0xFFFFFF; }

int main(void) {
  FILE* file = fopen("in", "rb");
  if (!file || fread(in, 1, sizeof in, file) == 0) return 1;
  prepare();
  SYSTICK[1] = 0xFFFFFF;
  SYSTICK[0] = 5; /* counts down, at the processor's clock */

  uint32_t trips = known_trips, start = SYSTICK[2];
  __asm__ __volatile__("1: subs %0, #1; bne 1b" : "+r"(trips) : : "cc");
  const double ticks_of_one = ticks_since(start) / (2.0 * known_trips);

  volatile uint32_t* top;
  __asm__ __volatile__("mov %0, sp" : "=r"(top));
  for (int i = 1; i <= stack_words; ++i) top[-i] = paint;
  start = SYSTICK[2];
  const void* const result = transform(in, out);
  const uint32_t ticks = ticks_since(start);
  int used = stack_words;
  while (used > 0 && top[-used] == paint) --used;

  printf("%.0f %d\n", ticks / ticks_of_one, 4 * used);
  file = fopen("out", "wb");
  return !file || fwrite(result, 1, sizeof out, file) != sizeof out || fclose(file);
}
