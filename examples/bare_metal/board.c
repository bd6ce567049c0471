/* A stand-in for a board: a Linux process without a C library. Its input is a square wave with 11
 * periods in 64 samples, and what it reports is its exit status. */
#include "board.h"

float read_sample(void) {
  static unsigned phase;
  phase += 11;
  return phase % 64 < 32 ? 1.0f : -1.0f;
}

#if defined(__x86_64__)
void report(int value) { __asm__ __volatile__("syscall" : : "a"(60), "D"(value)); }

__attribute__((force_align_arg_pointer)) void _start(void) { firmware(); }
#elif defined(__aarch64__)
void report(int value) {
  __asm__ __volatile__("mov w0, %w0; mov x8, 93; svc 0" : : "r"(value) : "x0", "x8");
}

void _start(void) { firmware(); }
#else
#error "This stand-in is for x86-64 and AArch64."
#endif
