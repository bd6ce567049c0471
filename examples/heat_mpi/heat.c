/* The heat equation u_t = nu (u_xx + u_yy + u_zz) in a periodic cube of side 2 pi, solved by a
 * spectral method on any number of ranks: mpirun -n 4 ./heat_mpi */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "heat_step.h"

static const ptrdiff_t points[3] = {48, 40, 32};
static const double pi = 3.14159265358979323846, nu = 0.5, dt = 0.05;
enum { steps = 20, field_side = 0, decay_side = 2 };

typedef struct {
  ptrdiff_t start[3], count[3], values;
} Box;

static Box box_of(const heat_step_plan* plan, int side) {
  Box box;
  heat_step_box(plan, side, box.start, box.count);
  box.values = box.count[0] * box.count[1] * box.count[2];
  return box;
}

/* The index in the whole array, along dimension d, of a rank's value i. */
static ptrdiff_t index_of(const Box* box, ptrdiff_t i, int d) {
  for (int inner = 2; inner > d; --inner) i /= box->count[inner];
  return box->start[d] + i % box->count[d];
}

/* The exact solution is a Gaussian that widens, with its periodic images. */
static double exact(const Box* box, ptrdiff_t i, double t) {
  const double first_variance = 0.3, variance = first_variance + 2 * nu * t;
  double u = 1;
  for (int d = 0; d < 3; ++d) {
    const double x = 2 * pi * (double)index_of(box, i, d) / (double)points[d] - (2 + d);
    double sum = 0;
    for (int image = -3; image <= 3; ++image)
      sum += exp(-pow(x + 2 * pi * image, 2) / (2 * variance));
    u *= sum * sqrt(first_variance / variance);
  }
  return u;
}

/* In one step, the mode with the wave vector k shrinks by exp(-nu |k|^2 dt). */
static double decay_of(const Box* box, ptrdiff_t i) {
  double square = 0;
  for (int d = 0; d < 3; ++d) {
    const ptrdiff_t bin = index_of(box, i, d), k = 2 * bin <= points[d] ? bin : bin - points[d];
    square += (double)(k * k);
  }
  return exp(-nu * square * dt);
}

int main(int argc, char** argv) {
  heat_step_plan* plan = NULL;
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (heat_step_create(MPI_COMM_WORLD, &plan) != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  const Box field = box_of(plan, field_side), modes = box_of(plan, decay_side);
  double* const u = malloc((size_t)(field.values + 1) * sizeof *u);
  double* const decay = malloc((size_t)(modes.values + 1) * sizeof *decay);
  if (!u || !decay) MPI_Abort(MPI_COMM_WORLD, 1);
  for (ptrdiff_t i = 0; i < field.values; ++i) u[i] = exact(&field, i, 0);
  for (ptrdiff_t i = 0; i < modes.values; ++i) decay[i] = decay_of(&modes, i);

  int failed = 0;
  for (int step = 0; step < steps; ++step) failed |= heat_step(plan, u, u, decay);

  for (ptrdiff_t i = 0; i < field.values; ++i) u[i] = pow(u[i] - exact(&field, i, steps * dt), 2);
  double squares = 0;
  for (ptrdiff_t i = 0; i < field.values; ++i) squares += u[i];
  MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("after %d steps, the error is %.1e\n", steps, sqrt(squares));
  free(decay);
  free(u);
  heat_step_destroy(plan);
  MPI_Finalize();
  return failed || !(sqrt(squares) < 1e-12);
}
