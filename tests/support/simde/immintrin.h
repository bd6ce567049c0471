/* Stands in for the compiler's header, so that x86 code runs on any processor through SIMDe. It
 * adds what SIMDe 0.7 lacks. */
#pragma once

#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512.h>

/* A function of up to three vectors, whose lane i is the expression. */
#define VOLUTE_BY_LANES(name, Vector, expression)                              \
  static inline Vector name(Vector a, Vector b, Vector c, int immediate) {     \
    Vector r;                                                                  \
    for (int i = 0; i < (int)(sizeof r / sizeof r[0]); ++i) r[i] = expression; \
    return r;                                                                  \
  }

VOLUTE_BY_LANES(volute_fmaddsub_ps, __m512, a[i] * b[i] + (i % 2 ? c[i] : -c[i]))
VOLUTE_BY_LANES(volute_fmaddsub_pd, __m512d, a[i] * b[i] + (i % 2 ? c[i] : -c[i]))
VOLUTE_BY_LANES(volute_even_lanes_ps, __m512, a[i & ~1])
VOLUTE_BY_LANES(volute_shuffle_pd, __m512d, (i % 2 ? b : a)[(i & ~1) + (immediate >> i & 1)])

#undef _mm512_fmaddsub_ps
#undef _mm512_fmaddsub_pd
#undef _mm512_moveldup_ps
#undef _mm512_movedup_pd
#undef _mm512_shuffle_pd
#undef _mm512_shuffle_f32x4
#undef _mm512_shuffle_f64x2
#define _mm512_shuffle_f32x4 simde_mm512_shuffle_f32x4
#define _mm512_shuffle_f64x2 simde_mm512_shuffle_f64x2
#define _mm512_fmaddsub_ps(a, b, c) volute_fmaddsub_ps(a, b, c, 0)
#define _mm512_fmaddsub_pd(a, b, c) volute_fmaddsub_pd(a, b, c, 0)
#define _mm512_moveldup_ps(a) volute_even_lanes_ps(a, a, a, 0)
#define _mm512_movedup_pd(a) volute_shuffle_pd(a, a, a, 0)
#define _mm512_shuffle_pd(a, b, immediate) volute_shuffle_pd(a, b, b, immediate)
