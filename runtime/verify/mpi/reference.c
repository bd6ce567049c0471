/* Applies FFTW-MPI's transform of the kind FIRST_KIND to the file 0 of a folder, for the file 1. */

/* FFTW pads the real rows of a real DFT to the length of the complex ones. */
static Part slab_part(const Slab* slab, int has_real_rows) {
  ptrdiff_t start[DIMENSIONS] = {slab->first}, count[DIMENSIONS];
  const ptrdiff_t* const extent = has_real_rows ? points : slab->extent;
  memcpy(count, extent, sizeof count);
  count[0] = slab->planes;
  Part part = part_of(extent, start, count, has_real_rows ? 1 : slab->value_reals);
  part.pitch = slab->extent[DIMENSIONS - 1] * slab->value_reals;
  return part;
}

int main(int count, char** arguments) {
  if (count != 2) return 2;
  start_ranks();
  FFTW(mpi_init)();
  const Slab slab = slab_for(FIRST_KIND);
  const Part in = slab_part(&slab, FIRST_KIND == RDFT), out = slab_part(&slab, FIRST_KIND == IRDFT);
  real* const data = (real*)got(FFTW(alloc_real)((size_t)slab.reals));
  FFTW(plan) plan = plan_for(FIRST_KIND, data, data, FFTW_ESTIMATE);
  transfer(arguments[1], 0, &in, data, 0);
  FFTW(execute)(plan);
  transfer(arguments[1], 1, &out, data, 1);
  FFTW(destroy_plan)(plan);
  FFTW(free)(data);
  MPI_Finalize();
  return 0;
}
