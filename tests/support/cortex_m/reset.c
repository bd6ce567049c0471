/* Starts a program with newlib on QEMU's Cortex-M boards. Its files and arguments are the host's.
 */
#include <stdint.h>
#include <stdlib.h>

void _start(void);

static void reset(void) {
  *(volatile uint32_t*)0xE000ED88 = 0xFU << 20; /* gives access to the FPU, and to Helium */
  __asm__ __volatile__("dsb; isb");
  _start();
}

static void fault(void) { _Exit(99); }

/* The stack pointer, and the handlers up to that of a hard fault. */
__attribute__((section(".vectors"))) void (*const vectors[])(void) = {(void (*)(void))0x20010000,
                                                                      reset, fault, fault};

/* The heap is in the board's large memory, whose address comes from the linker. */
void* _sbrk(intptr_t bytes) {
  extern char heap[];
  static char* end = heap;
  return (end += bytes) - bytes;
}
