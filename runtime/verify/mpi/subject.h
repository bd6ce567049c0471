/* The generated function, under names that the problem defines in a file of their own. The problem
 * also gives SIDES, and for each its `extents` and its `value_reals`. */
int volute_harness_create(MPI_Comm comm, void** plan);
void volute_harness_box(const void* plan, int side, ptrdiff_t* start, ptrdiff_t* count);
int volute_harness_call(void* plan, real* const* arrays);
void volute_harness_destroy(void* plan);

typedef struct {
  void* plan;
  Part part[SIDES];
  size_t bytes[SIDES];
} Subject;

static Subject new_subject(void) {
  Subject subject;
  if (volute_harness_create(MPI_COMM_WORLD, &subject.plan) != 0)
    give_up("a rank ran out of memory for its plan");
  for (int side = 0; side < SIDES; ++side) {
    ptrdiff_t start[DIMENSIONS], count[DIMENSIONS];
    volute_harness_box(subject.plan, side, start, count);
    const Part part = subject.part[side] = part_of(extents[side], start, count, value_reals[side]);
    subject.bytes[side] = (size_t)(part.count[0] * part.count[1] * part.count[2]) * sizeof(real);
  }
  return subject;
}
