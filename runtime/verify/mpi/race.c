/* Times the function, and FFTW-MPI out of place and in place if FIRST_KIND is defined. With
 * SECOND_KIND, that is a convolution. The contenders alternate after two calls each, a call takes
 * as long as its slowest rank, and the fastest call of each counts. */

enum { settling_rounds = 3, least_rounds = 10 };
static const double least_seconds = 2;

typedef struct Contender {
  const char* name;
  void (*run)(const struct Contender*);
  /* The input is filled before each call, because a call may overwrite it. */
  real* arrays[SIDES + 2];
  size_t input_bytes;
  void* plan[2];
  ptrdiff_t spectrum_values;
  double best;
} Contender;

static void fill(real* array, size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof(real); ++i) array[i] = (real)((int)(i & 1023) - 500) / 512;
}

/* Its start is that of a cache line. It lasts as long as the program. */
static real* filled_array(size_t bytes) {
  real* const array = (real*)got(aligned_alloc(64, bytes / 64 * 64 + 64));
  fill(array, bytes);
  return array;
}

static void run_subject(const Contender* own) { volute_harness_call(own->plan[0], own->arrays); }

#ifdef FIRST_KIND
static void run_peer(const Contender* own) {
  FFTW(execute)((FFTW(plan))own->plan[0]);
#ifdef SECOND_KIND
  real* const x = own->arrays[1];
  const real* const h = own->arrays[2];
  for (ptrdiff_t i = 0; i < own->spectrum_values; ++i) {
    if (FIRST_KIND >= 0) {
      x[i] *= h[i];
    } else {
      const real a = h[i * value_reals[2]], b = value_reals[2] == 2 ? h[2 * i + 1] : 0,
                 re = x[2 * i];
      x[2 * i] = a * re - b * x[2 * i + 1];
      x[2 * i + 1] = a * x[2 * i + 1] + b * re;
    }
  }
  FFTW(execute)((FFTW(plan))own->plan[1]);
#endif
}

static Contender new_peer(int in_place) {
  const Slab slab = slab_for(FIRST_KIND);
  const size_t bytes = (size_t)slab.reals * sizeof(real);
  Contender peer = {"fftw", run_peer, {filled_array(bytes)}, bytes, {NULL}, slab.transposed_values,
                    0};
  peer.arrays[1] = in_place ? peer.arrays[0] : filled_array(bytes);
  peer.plan[0] = plan_for(FIRST_KIND, peer.arrays[0], peer.arrays[1], FFTW_MEASURE | FIRST_FLAGS);
#ifdef SECOND_KIND
  peer.arrays[2] = filled_array(bytes);
  peer.plan[1] =
      plan_for(SECOND_KIND, peer.arrays[1], peer.arrays[0], FFTW_MEASURE | FFTW_MPI_TRANSPOSED_IN);
#endif
  return peer;
}
#endif

static double time_once(const Contender* own) {
  fill(own->arrays[0], own->input_bytes);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  own->run(own);
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

int main(void) {
  start_ranks();
  const Subject subject = new_subject();
  Contender all[3] = {{"volute", run_subject, {NULL}, subject.bytes[0], {subject.plan}, 0, 0}};
  int count = 1, rank = 0;
  for (int side = 0; side < SIDES; ++side) all[0].arrays[side] = filled_array(subject.bytes[side]);
#ifdef FIRST_KIND
#if THREADS > 1
  FFTW(init_threads)();
#endif
  FFTW(mpi_init)();
#if THREADS > 1
  FFTW(plan_with_nthreads)(THREADS);
#endif
  for (int in_place = 0; in_place < 2; ++in_place) all[count++] = new_peer(in_place);
#endif
  double total = 0;
  for (int round = -settling_rounds; round < least_rounds || total < least_seconds; ++round) {
    for (Contender* each = all; each != all + count; ++each) {
      const double first = time_once(each), second = time_once(each);
      const double seconds = first < second ? first : second;
      total += first + second + 1e-5;
      if (round <= 0 || seconds < each->best) each->best = seconds;
    }
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; rank == 0 && i < count; ++i) printf("time: %s %.9e\n", all[i].name, all[i].best);
  volute_harness_destroy(subject.plan);
  MPI_Finalize();
  return 0;
}
