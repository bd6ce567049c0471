/* A Cortex-M under QEMU. Its input is a square wave with 11 periods in 256 samples, and what it
 * reports is QEMU's exit status. */
#include "board.h"

/* From board.ld. */
extern uint32_t data_in_flash[], data_start[], data_end[], bss_end[], stack_top[];

int16_t read_sample(void) {
  static unsigned phase;
  phase += 11;
  return phase % 256 < 128 ? INT16_MAX : INT16_MIN;
}

/* The semihosting call SYS_EXIT_EXTENDED, with the reason ADP_Stopped_ApplicationExit. */
void report(int value) {
  const uint32_t block[] = {0x20026, (uint32_t)value};
  __asm__ __volatile__("mov r0, #0x20; mov r1, %0; bkpt 0xab"
                       :
                       : "r"(block)
                       : "r0", "r1", "memory");
}

void reset(void) {
  *(volatile uint32_t*)0xE000ED88 = 0xFU << 20; /* gives access to the FPU, and to Helium */
  __asm__ __volatile__("dsb; isb" : : : "memory");
  for (volatile uint32_t* word = data_start; word < bss_end; ++word)
    *word = word < data_end ? data_in_flash[word - data_start] : 0;
  firmware();
}

static void fault(void) { report(255); }

/* The stack pointer, and the handlers up to that of a hard fault. */
__attribute__((section(".vectors"))) const struct {
  uint32_t* stack;
  void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
