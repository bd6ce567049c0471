/* What a program asks a planner for, and the code that serves it. Neither depends on the precision.
 */
#ifndef VOLUTE_PROBLEM_H
#define VOLUTE_PROBLEM_H

#include <stddef.h>

/* The kinds of dimension. Those below are the real transforms, as FFTW numbers them. */
#define VOLUTE_FORWARD 11
#define VOLUTE_BACKWARD 12
#define VOLUTE_R2C 13
#define VOLUTE_C2R 14
#define VOLUTE_LOOP 15

#define VOLUTE_MOST_DIMS 48

typedef struct {
  int kind;
  /* The points, and the reals from one to the next in the input and in the output. */
  ptrdiff_t n, strides[2];
} volute_dim;

/* A transform along each axis, for each trip of the loops. Only the last axis may be of the kind
 * R2C or C2R; the others are then complex.
 *
 * Requests that mean the same have the same canonical form. It has at least one axis, no dimension
 * of one point that changes nothing, and no two loops that could be one. Loops and axes are each in
 * the order of their strides, the longest first. */
typedef struct {
  /* Whether the imaginary parts have pointers of their own. */
  int split;
  int in_place;
  /* The loops come first among the dimensions. */
  int loops, count;
  volute_dim dims[VOLUTE_MOST_DIMS];
} volute_problem;

/* A generated function. It takes a pointer for each array of its problem, and gives a status. */
typedef struct {
  void (*call)(void);
  const char* name;
  /* The reals from the pointer to the first value, in the input and in the output. */
  ptrdiff_t origins[2];
  /* Additions, multiplications and fused operations. */
  double operations[3];
  /* What keeps it in memory. */
  void* owner;
} volute_code;

/* The reals in a value of the input, which is side 0, or of the output. */
static inline int volute_parts(const volute_problem* problem, int side) {
  const int kind = problem->dims[problem->count - 1].kind;
  return kind < VOLUTE_FORWARD || kind == (side ? VOLUTE_C2R : VOLUTE_R2C) ? 1 : 2;
}

/* The values that a dimension has on a side. */
static inline ptrdiff_t volute_extent(const volute_dim* dim, int side) {
  return dim->kind == (side ? VOLUTE_R2C : VOLUTE_C2R) ? dim->n / 2 + 1 : dim->n;
}

#endif
