/* Applies the function to the files of a folder, for the file 1. It also prints what is wrong with
 * the function's conduct. */

/* Enough calls for a plan to try both ways to exchange, and to settle on one. */
enum { calls = 6, margin = 256, filler = 0xFF };

static int faults = 0;

static void require(int holds, const char* fault) {
  if (!holds) printf("fault: %s\n", fault);
  faults += !holds;
}

/* It starts as NaNs, between margins, and is aligned for a real and no more. */
static real* new_array(size_t bytes) {
  const size_t all = bytes + 2 * margin + sizeof(real);
  return (real*)((char*)memset(got(malloc(all)), filler, all) + margin + sizeof(real));
}

static void free_array(real* array, size_t bytes) {
  const unsigned char* const start = (const unsigned char*)array;
  int is_untouched = 1;
  for (int i = 0; i < margin; ++i)
    is_untouched &= start[-1 - i] == filler && start[bytes + i] == filler;
  require(is_untouched, "a call wrote outside an array");
  free((char*)array - margin - sizeof(real));
}

static void check_cover(const Subject* subject, int side) {
  const ptrdiff_t* const extent = subject->part[side].extent;
  long long own = (long long)(subject->bytes[side] / sizeof(real)), all = 0;
  MPI_Allreduce(&own, &all, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
  require(all == extent[0] * extent[1] * extent[2], "the boxes do not add up to the array");
}

int main(int count, char** arguments) {
  if (count != 2) return 2;
  start_ranks();
  const Subject subject = new_subject();
  const size_t* const bytes = subject.bytes;
  const size_t larger = bytes[bytes[0] < bytes[1]];
  real *arrays[SIDES], *const first = new_array(bytes[1]), *const both = new_array(larger);
  for (int side = 0; side < SIDES; ++side) {
    check_cover(&subject, side);
    arrays[side] = new_array(bytes[side]);
    if (side != 1) transfer(arguments[1], side, &subject.part[side], arrays[side], 0);
  }
  memcpy(both, arrays[0], bytes[0]);
  for (int call = 0; call < calls; ++call) {
    memset(arrays[1], filler, bytes[1]);
    require(volute_harness_call(subject.plan, arrays) == 0, "a call gave an error");
    if (call == 0) memcpy(first, arrays[1], bytes[1]);
    require(memcmp(first, arrays[1], bytes[1]) == 0, "two calls gave different results");
  }
  require(memcmp(both, arrays[0], bytes[0]) == 0, "a call changed its input");
  free_array(arrays[0], bytes[0]);
  free_array(arrays[1], bytes[1]);
  arrays[0] = arrays[1] = both;
  require(volute_harness_call(subject.plan, arrays) == 0 && memcmp(first, both, bytes[1]) == 0,
          "a call in place gave another result");
  transfer(arguments[1], 1, &subject.part[1], first, 1);
  for (int side = 2; side < SIDES; ++side) free_array(arrays[side], bytes[side]);
  free_array(both, larger);
  free_array(first, bytes[1]);
  volute_harness_destroy(subject.plan);
  MPI_Finalize();
  return faults > 0;
}
