/* A test cannot carry the exact result of a large transform, so it carries a sketch: each output
 * is added to one of a few sums, with a pseudo-random sign. The sketch of an error has about the
 * error's norm, and exactly that if there are no more outputs than sums. */
#ifndef VOLUTE_SKETCH_H
#define VOLUTE_SKETCH_H

#include <stdint.h>
#include <string.h>

static inline uint64_t volute_sketch_scrambled(uint64_t x) {
  for (int round = 0; round < 3; ++round) x = ((x ^ (x >> 29U)) + 1) * 0x9E3779B97F4A7C15U;
  return x;
}

/* The input with this number: uniform in [-1, 1), and exact in a float. */
static inline double volute_sketch_input(uint64_t number) {
  return (double)(volute_sketch_scrambled(2 * number) >> 40U) / 8388608 - 1;
}

/* A draw times a scale, cut to a multiple of the step unless that is 0. */
static inline double volute_sketch_value(double draw, double scale, double step, int positive) {
  const double x = scale * (positive && draw < 0 ? 1 + draw : draw);
  const double cut = step == 0 ? x : step * (double)(int64_t)(x / step);
  return cut == 0 && positive ? step : cut;
}

/* An array holds its reals as f64, f32, f16, bf16, u8, i8, i16 or i32: the types 0 to 7. */
static inline size_t volute_sketch_bytes(int type) { return (size_t) "\10\4\2\2\1\1\2\4"[type]; }

/* For a value that is exact in the type, and not subnormal. */
static inline void volute_sketch_put(void* array, int type, size_t i, double value) {
  const float single = (float)value;
  uint32_t bits = 0;
  memcpy(&bits, &single, sizeof bits);
  const uint32_t sign = bits >> 16U & 0x8000U, rest = bits & 0x7FFFFFFFU;
  switch (type) {
    case 0: ((double*)array)[i] = value; break;
    case 1: ((float*)array)[i] = single; break;
    case 2:
      ((uint16_t*)array)[i] = (uint16_t)(sign | (rest == 0 ? 0 : (rest >> 13U) - (112U << 10U)));
      break;
    case 3: ((uint16_t*)array)[i] = (uint16_t)(bits >> 16U); break;
    case 4: ((uint8_t*)array)[i] = (uint8_t)value; break;
    case 5: ((int8_t*)array)[i] = (int8_t)value; break;
    case 6: ((int16_t*)array)[i] = (int16_t)value; break;
    default: ((int32_t*)array)[i] = (int32_t)value;
  }
}

/* An infinity or a NaN of f16 comes out as a number beyond its range. */
static inline double volute_sketch_get(const void* array, int type, size_t i) {
  switch (type) {
    case 0: return ((const double*)array)[i];
    case 1: return ((const float*)array)[i];
    case 4: return ((const uint8_t*)array)[i];
    case 5: return ((const int8_t*)array)[i];
    case 6: return ((const int16_t*)array)[i];
    case 7: return ((const int32_t*)array)[i];
    default: break;
  }
  const uint32_t half = ((const uint16_t*)array)[i];
  const uint32_t bits = type == 3 ? half << 16U : (half & 0x8000U) << 16U | (half & 0x7FFFU) << 13U;
  float single = 0;
  memcpy(&single, &bits, sizeof bits);
  return type == 3 ? single : single * 0x1p112;
}

static inline int volute_sketch_sign(uint64_t output) {
  return volute_sketch_scrambled(2 * output + 1) >> 63U != 0 ? -1 : 1;
}

/* A sum is kept as two doubles, of which the second holds what the first has rounded off. */
static inline void volute_sketch_add(double sum[2], double x) {
  const double total = sum[0] + x, from_x = total - sum[0];
  sum[1] += (sum[0] - (total - from_x)) + (x - from_x);
  sum[0] = total;
}

#endif
