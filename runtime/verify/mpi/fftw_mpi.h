/* FFTW's plans for the problem, which gives FFTW(name), `points`, and kinds of transforms. */
#include <fftw3-mpi.h>

/* Any other kind is one of FFTW's real-to-real ones. */
enum { DFT = -1, IDFT = -2, RDFT = -3, IRDFT = -4 };

typedef struct {
  /* Of the spectrum, which has the only values of a real-to-real kind. */
  ptrdiff_t extent[DIMENSIONS], value_reals;
  /* This rank's planes, and the reals that its arrays need. */
  ptrdiff_t first, planes, reals;
  ptrdiff_t transposed_values;
} Slab;

static Slab slab_for(int kind) {
  Slab slab;
  ptrdiff_t second_first = 0;
  memcpy(slab.extent, points, sizeof slab.extent);
  if (kind == RDFT || kind == IRDFT) slab.extent[DIMENSIONS - 1] = points[DIMENSIONS - 1] / 2 + 1;
  slab.value_reals = kind < 0 ? 2 : 1;
  slab.reals = 2 + slab.value_reals * FFTW(mpi_local_size_transposed)(
                                          DIMENSIONS, slab.extent, MPI_COMM_WORLD, &slab.planes,
                                          &slab.first, &slab.transposed_values, &second_first);
  for (int d = 0; d < DIMENSIONS; ++d) slab.transposed_values *= d == 1 ? 1 : slab.extent[d];
  return slab;
}

static FFTW(plan) plan_for(int kind, real* in, real* out, unsigned flags) {
  FFTW(complex)* const complex_in = (FFTW(complex)*)in;
  FFTW(complex)* const complex_out = (FFTW(complex)*)out;
  FFTW(r2r_kind) kinds[DIMENSIONS];
  FFTW(plan) plan = NULL;
  if (kind == DFT || kind == IDFT) {
    plan = FFTW(mpi_plan_dft)(DIMENSIONS, points, complex_in, complex_out, MPI_COMM_WORLD,
                              kind == DFT ? FFTW_FORWARD : FFTW_BACKWARD, flags);
  } else if (kind == RDFT) {
    plan = FFTW(mpi_plan_dft_r2c)(DIMENSIONS, points, in, complex_out, MPI_COMM_WORLD, flags);
  } else if (kind == IRDFT) {
    plan = FFTW(mpi_plan_dft_c2r)(DIMENSIONS, points, complex_in, out, MPI_COMM_WORLD, flags);
  } else {
    for (int d = 0; d < DIMENSIONS; ++d) kinds[d] = (FFTW(r2r_kind))kind;
    plan = FFTW(mpi_plan_r2r)(DIMENSIONS, points, in, out, MPI_COMM_WORLD, kinds, flags);
  }
  if (!plan) give_up("FFTW-MPI has no plan for the transform");
  return plan;
}
