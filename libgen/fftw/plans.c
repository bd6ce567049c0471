/* FFTW's interface. A plan is a function of the library, and the way in which it meets the caller's
 * arrays: directly where their layouts agree, and through a buffer where they do not. */
#include <stdlib.h>
#include <string.h>

#include "fftw3.h"

/* The kinds of transform, beside the real ones that FFTW numbers. */
#define VOLUTE_FORWARD 11
#define VOLUTE_BACKWARD 12
#define VOLUTE_R2C 13
#define VOLUTE_C2R 14
#define VOLUTE_MOST_RANK 32

/* How well a function fits a plan, from the worst up. */
#define VOLUTE_UNFIT 0
#define VOLUTE_WITH_TWO_COPIES 1
#define VOLUTE_WITH_ONE_COPY 2
#define VOLUTE_IN_A_LOOP 3
#define VOLUTE_AS_ONE_CALL 4

/* Dimensions of one point are left out where they change nothing. */
typedef struct {
  int rank, n[VOLUTE_MOST_RANK];
  unsigned char kinds[VOLUTE_MOST_RANK];
} fftw_shape;

/* A function of the library. */
typedef struct {
  int (*call)(const fftw_real*, fftw_real*);
  int (*init)(void);
  const char* name;
  ptrdiff_t batch;
  int in_place;
  /* The input's stride and distance, and then the output's, in values. */
  ptrdiff_t spacing[4];
  fftw_shape shape;
  double operations;
} fftw_offer;

/* One side of a batch, as a planner gets it. */
typedef struct {
  fftw_real* data;
  const int* embed;
  ptrdiff_t stride, distance;
} fftw_array;

/* The same in reals: those of a value, the steps along each dimension and to the next transform,
 * and those from the lowest to the highest of one transform. */
typedef struct {
  ptrdiff_t parts, extents[VOLUTE_MOST_RANK], steps[VOLUTE_MOST_RANK], distance, span;
} fftw_side;

struct fftw_plan_s {
  /* The function, if one call of it is all. */
  int (*direct)(const fftw_real*, fftw_real*);
  fftw_real *source, *target;
  fftw_shape shape;
  ptrdiff_t count;
  fftw_side in, out;

  /* The work is done by an offer, or along each axis by a plan of its own, or else it is a copy. It
   * has these sides. */
  const fftw_offer* offer;
  fftw_plan axes[VOLUTE_MOST_RANK];
  fftw_side own_in, own_out;
  int own_in_place;

  /* How many inputs go into the buffer before the first is transformed: none, one, or all where
   * one's output would overwrite another. Then whether the outputs come through the buffer. */
  ptrdiff_t gathered;
  int scatters;
  size_t buffer_length;
  /* A buffer that the last call left behind. */
  void* volatile spare;
};
