/* Makes seeded plans through FFTW's interface, and prints their results. It is linked with FFTW and
 * with a generated library, in the precision that X and REAL name. */
#include <fftw3.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORWARD, BACKWARD, R2C, C2R, R2R, ROOM = 4096 };

typedef struct {
  int family, rank, n[3];
  X(r2r_kind) kinds[3];
} Problem;

static const Problem problems[] = {{FORWARD, 1, {6}, {0}},
                                   {BACKWARD, 1, {6}, {0}},
                                   {BACKWARD, 3, {2, 1, 3}, {0}},
                                   {FORWARD, 3, {2, 3, 2}, {0}},
                                   {FORWARD, 1, {1}, {0}},
                                   {FORWARD, 0, {0}, {0}},
                                   {R2C, 1, {6}, {0}},
                                   {C2R, 1, {5}, {0}},
                                   {R2C, 2, {3, 4}, {0}},
                                   {C2R, 2, {2, 5}, {0}},
                                   {R2C, 0, {0}, {0}},
                                   {C2R, 0, {0}, {0}},
                                   {R2R, 1, {5}, {FFTW_REDFT01}},
                                   {R2R, 2, {2, 3}, {FFTW_DHT, FFTW_DHT}},
                                   {R2R, 3, {3, 1, 4}, {FFTW_REDFT00, FFTW_RODFT00, FFTW_RODFT10}},
                                   {R2R, 3, {2, 3, 2}, {FFTW_REDFT10, FFTW_REDFT11, FFTW_RODFT01}},
                                   {R2R, 1, {4}, {FFTW_RODFT11}},
                                   {R2R, 1, {6}, {FFTW_R2HC}},
                                   {R2R, 1, {5}, {FFTW_HC2R}},
                                   {R2R, 3, {3, 5, 4}, {FFTW_R2HC, FFTW_REDFT01, FFTW_HC2R}}};

typedef struct {
  int parts, count, extents[3], room[3], stride, distance;
  const int* embed;
} Side;

static int below(int n) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005U + 1;
  return (int)(state >> 33) % n;
}

/* `style` 0 is the default layout; 1 has gaps; and 2 interleaves the transforms. */
static void lay_out(Side* side, const Problem* p, int is_complex, int in_place, int style,
                    int howmany) {
  const int real_dft = p->family == R2C || p->family == C2R;
  int total = 1;
  side->parts = 1 + is_complex;
  side->count = 1;
  for (int i = 0; i < p->rank; ++i) {
    const int halved = real_dft && i == p->rank - 1, bins = p->n[i] / 2 + 1;
    side->extents[i] = halved && is_complex ? bins : p->n[i];
    side->room[i] = (halved && in_place ? bins : side->extents[i]) + (style == 1);
    if (halved && in_place && !is_complex) side->room[i] *= 2;
    side->count *= side->extents[i];
    total *= side->room[i];
  }
  if (real_dft && in_place && !is_complex && p->rank == 0) total = 2;
  side->embed = style == 1 ? side->room : NULL;
  side->stride = style == 2 && howmany > 0               ? howmany
                 : style == 1 && !(real_dft && in_place) ? 2
                                                         : 1;
  side->distance = style == 2 ? 1 : total * side->stride;
}

static X(plan)
    plan_for(const Problem* p, int howmany, REAL* x, const Side* a, REAL* y, const Side* b) {
#define ARRAYS(In, Out)                                                                           \
  p->rank, p->n, howmany, (In*)x, a->embed, a->stride, a->distance, (Out*)y, b->embed, b->stride, \
      b->distance
  switch (p->family) {
    case R2C: return X(plan_many_dft_r2c)(ARRAYS(REAL, X(complex)), FFTW_ESTIMATE);
    case C2R: return X(plan_many_dft_c2r)(ARRAYS(X(complex), REAL), FFTW_ESTIMATE);
    case R2R: return X(plan_many_r2r)(ARRAYS(REAL, REAL), p->kinds, FFTW_ESTIMATE);
    default:
      return X(plan_many_dft)(ARRAYS(X(complex), X(complex)),
                              p->family == FORWARD ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
  }
}

static void print_outputs(const REAL* y, const Side* side, int rank, int howmany) {
  for (int i = 0; i < howmany * side->count * side->parts; ++i) {
    int rest = i / side->parts, place = 0, weight = side->stride;
    for (int axis = rank - 1; axis >= 0; weight *= side->room[axis--]) {
      place += rest % side->extents[axis] * weight;
      rest /= side->extents[axis];
    }
    printf("%.17g\n", (double)y[(place + rest * side->distance) * side->parts + i % side->parts]);
  }
}

static int try_layout(const Problem* p, REAL* x, REAL* other) {
  const int howmany = below(5), in_place = below(2),
            real_dft = p->family == R2C || p->family == C2R;
  const int style = below(in_place && real_dft ? 2 : 3);
  /* In place, FFTW can also transpose a batch of complex DFTs in one dimension. */
  const int out_style = !in_place                                             ? below(3)
                        : p->family <= BACKWARD && p->rank == 1 && style != 1 ? 2 * below(2)
                                                                              : style;
  REAL* y = in_place ? x : other;
  Side from, to;
  lay_out(&from, p, p->family != R2C && p->family != R2R, in_place, style, howmany);
  lay_out(&to, p, p->family != C2R && p->family != R2R, in_place, out_style, howmany);
  X(plan) plan = plan_for(p, howmany, x, &from, y, &to);
  if (!plan) return 0;
  double sum = 0;
  for (int i = 0; i < ROOM; ++i) x[i] = (REAL)(below(200) - 100) / 128, other[i] = 1;
  X(execute)(plan);
  print_outputs(y, &to, p->rank, howmany);
  for (int i = 0; i < ROOM; ++i) sum += other[i] - 1; /* This shows a write to a gap. */
  printf("%.17g\n", sum);
  X(destroy_plan)(plan);
  return 1;
}

/* Runs one plan on arrays of its own. Six transforms each way multiply by 6^6. */
static void* run_often(void* plans) {
  X(complex)* x = X(alloc_complex)(6);
  int right = 1;
  for (int i = 0; i < 3000; ++i) {
    memset(x, 0, 6 * sizeof *x);
    x[i % 6][0] = 1;
    for (int step = 0; step < 12; ++step) X(execute_dft)(((X(plan)*)plans)[step % 2], x, x);
    right = right && x[i % 6][0] > 46655.9 && x[i % 6][0] < 46656.1;
  }
  X(free)(x);
  return right ? plans : NULL;
}

int main(void) {
  REAL *x = X(alloc_real)(ROOM), *y = X(alloc_real)(ROOM);
  int right = X(init_threads)();
  X(plan_with_nthreads)(1);
  X(import_wisdom_from_filename)("no such file");
  for (size_t i = 0; i < sizeof problems / sizeof *problems; ++i) {
    int layouts = 0;
    while (layouts < 60 && try_layout(&problems[i], x, y)) ++layouts;
    right = right && layouts == 60;
  }
  if (right) {
    X(plan) plans[2];
    pthread_t threads[4];
    for (int i = 0; i < 2; ++i)
      plans[i] = X(plan_dft_1d)(6, (X(complex)*)x, (X(complex)*)x, 2 * i - 1, FFTW_ESTIMATE);
    for (int i = 0; i < 4; ++i) pthread_create(&threads[i], NULL, run_often, plans);
    for (int i = 0; i < 4; ++i) {
      void* result;
      pthread_join(threads[i], &result);
      right = right && result;
    }
    for (int i = 0; i < 2; ++i) X(destroy_plan)(plans[i]);
  }
  X(free)(x);
  free(y); /* Programs do that. */
  X(cleanup_threads)();
  return !right;
}
