/* What CMSIS-DSP needs of CMSIS-Core, which its package lacks. Each is one instruction. */
#pragma once

#include <arm_acle.h>
#include <stdint.h>

#define __ASM __asm__
#define __ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __STATIC_INLINE static inline
#define __STATIC_FORCEINLINE __attribute__((always_inline)) static inline
#define __WEAK __attribute__((weak))

#define ON_WORDS(name, text)                                   \
  __STATIC_FORCEINLINE uint32_t name(uint32_t a, uint32_t b) { \
    __asm__(text " %0, %1, %2" : "=r"(a) : "r"(a), "r"(b));    \
    return a;                                                  \
  }
ON_WORDS(__QADD16, "qadd16")
ON_WORDS(__QSUB16, "qsub16")
ON_WORDS(__SHADD16, "shadd16")
ON_WORDS(__SHSUB16, "shsub16")
ON_WORDS(__QASX, "qasx")
ON_WORDS(__QSAX, "qsax")
ON_WORDS(__SHASX, "shasx")
ON_WORDS(__SHSAX, "shsax")
ON_WORDS(__SMUAD, "smuad")
ON_WORDS(__SMUADX, "smuadx")
ON_WORDS(__SMUSD, "smusd")
ON_WORDS(__SMUSDX, "smusdx")

#define __SMLAD __smlad
#define __SMLADX __smladx
#define __SMLSDX __smlsdx
#define __QADD __qadd
#define __QSUB __qsub
#define __SSAT __ssat
#define __USAT __usat
#define __CLZ __builtin_clz
#define __ROR __ror
#define PACKED(text, a, b, shift)                                                      \
  __extension__({                                                                      \
    uint32_t packed;                                                                   \
    __asm__(text : "=r"(packed) : "r"((uint32_t)(a)), "r"((uint32_t)(b)), "I"(shift)); \
    packed;                                                                            \
  })
#define __PKHBT(a, b, shift) PACKED("pkhbt %0, %1, %2, lsl %3", a, b, shift)
#define __PKHTB(a, b, shift) \
  ((shift) == 0 ? __PKHBT(b, a, 0) : PACKED("pkhtb %0, %1, %2, asr %3", a, b, (shift) + !(shift)))
