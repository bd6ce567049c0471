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

/* A function that converts the lanes of a vector, one by one. */
#define VOLUTE_CONVERSION(name, To, ToLane, From, FromLane, count, expression) \
  static inline To name(From from) {                                           \
    FromLane a[count];                                                         \
    ToLane lanes[count];                                                       \
    To r;                                                                      \
    __builtin_memcpy(a, &from, sizeof a);                                      \
    for (int i = 0; i < count; ++i) lanes[i] = (ToLane)(expression);           \
    __builtin_memcpy(&r, lanes, sizeof r);                                     \
    return r;                                                                  \
  }
#define VOLUTE_AS_INTEGER(x) ((x) < 0x1p31 ? __builtin_rint(x) : -0x1p31)

VOLUTE_CONVERSION(volute_cvtps_pd, __m512d, double, __m256, float, 8, a[i])
VOLUTE_CONVERSION(volute_cvtpd_ps, __m256, float, __m512d, double, 8, a[i])
VOLUTE_CONVERSION(volute_cvtepi32_ps, __m512, float, __m512i, int32_t, 16, a[i])
VOLUTE_CONVERSION(volute_cvtepi32_pd, __m512d, double, __m256i, int32_t, 8, a[i])
VOLUTE_CONVERSION(volute_cvtps_epi32, __m512i, int32_t, __m512, float, 16, VOLUTE_AS_INTEGER(a[i]))
VOLUTE_CONVERSION(volute_cvtpd_epi32, __m256i, int32_t, __m512d, double, 8, VOLUTE_AS_INTEGER(a[i]))
VOLUTE_CONVERSION(volute_cvtepi8_epi32, __m512i, int32_t, __m128i, int8_t, 16, a[i])
VOLUTE_CONVERSION(volute_cvtepu8_epi32, __m512i, int32_t, __m128i, uint8_t, 16, a[i])
VOLUTE_CONVERSION(volute_cvtepi16_epi32, __m512i, int32_t, __m256i, int16_t, 16, a[i])
VOLUTE_CONVERSION(volute_cvtepi32_epi8, __m128i, int8_t, __m512i, int32_t, 16, a[i])
VOLUTE_CONVERSION(volute_cvtepi32_epi16, __m256i, int16_t, __m512i, int32_t, 16, a[i])
VOLUTE_CONVERSION(volute_cvtepi64_pd, __m512d, double, __m512i, int64_t, 8, a[i])
VOLUTE_CONVERSION(volute_cvtepi16_epi64, __m512i, int64_t, __m128i, int16_t, 8, a[i])
VOLUTE_CONVERSION(volute_cvtepi8_epi64, __m512i, int64_t, __m128i, int8_t, 8, a[i])
VOLUTE_CONVERSION(volute_cvtepu8_epi64, __m512i, int64_t, __m128i, uint8_t, 8, a[i])
VOLUTE_CONVERSION(volute_signs, __m512i, int32_t, __m512i, int32_t, 16, -(a[i] < 0))

#undef _mm512_cvtps_pd
#undef _mm512_cvtpd_ps
#undef _mm512_cvtepi32_ps
#undef _mm512_cvtepi32_pd
#undef _mm512_cvtps_epi32
#undef _mm512_cvtpd_epi32
#undef _mm512_cvtepi8_epi32
#undef _mm512_cvtepu8_epi32
#undef _mm512_cvtepi16_epi32
#undef _mm512_cvtepi32_epi8
#undef _mm512_cvtepi32_epi16
#undef _mm512_cvtepi64_pd
#undef _mm512_cvtepi16_epi64
#undef _mm512_cvtepi8_epi64
#undef _mm512_cvtepu8_epi64
#undef _mm512_srai_epi32
#define _mm512_cvtepi64_pd volute_cvtepi64_pd
#define _mm512_cvtepi16_epi64 volute_cvtepi16_epi64
#define _mm512_cvtepi8_epi64 volute_cvtepi8_epi64
#define _mm512_cvtepu8_epi64 volute_cvtepu8_epi64
#define _mm512_cvtps_pd volute_cvtps_pd
#define _mm512_cvtpd_ps volute_cvtpd_ps
#define _mm512_cvtepi32_ps volute_cvtepi32_ps
#define _mm512_cvtepi32_pd volute_cvtepi32_pd
#define _mm512_cvtps_epi32 volute_cvtps_epi32
#define _mm512_cvtpd_epi32 volute_cvtpd_epi32
#define _mm512_cvtepi8_epi32 volute_cvtepi8_epi32
#define _mm512_cvtepu8_epi32 volute_cvtepu8_epi32
#define _mm512_cvtepi16_epi32 volute_cvtepi16_epi32
#define _mm512_cvtepi32_epi8 volute_cvtepi32_epi8
#define _mm512_cvtepi32_epi16 volute_cvtepi32_epi16
/* Generated code shifts by 31 only. */
#define _mm512_srai_epi32(a, count) volute_signs(a)
