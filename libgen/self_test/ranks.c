/* A function for MPI is called on whole arrays, which every rank has. */
typedef struct {
  ptrdiff_t value_bytes, extent[3], start[3], count[3];
} Box;

static void end_ranks(void) { MPI_Finalize(); }

static MPI_Comm all_ranks(void) {
  int started = 0, provided = 0;
  MPI_Initialized(&started);
  if (started) return MPI_COMM_WORLD;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  atexit(end_ranks);
  return MPI_COMM_WORLD;
}

static void copy_box(const Box* box, char* whole, char* part, int to_whole) {
  const ptrdiff_t row_bytes = box->count[2] * box->value_bytes;
  for (ptrdiff_t row = 0; part && row < box->count[0] * box->count[1]; ++row) {
    const ptrdiff_t i = box->start[0] + row / box->count[1],
                    j = box->start[1] + row % box->count[1];
    char* const own = part + row * row_bytes;
    char* const all =
        whole + ((i * box->extent[1] + j) * box->extent[2] + box->start[2]) * box->value_bytes;
    memcpy(to_whole ? all : own, to_whole ? own : all, (size_t)row_bytes);
  }
}

/* NULL without memory, for which the function gives an error on every rank. */
static char* part_of(const Box* box, void* whole) {
  const ptrdiff_t values = box->count[0] * box->count[1] * box->count[2];
  char* const part = (char*)malloc((size_t)(values * box->value_bytes + 1));
  copy_box(box, (char*)whole, part, 0);
  return part;
}

/* The whole starts as zeros. */
static void gather(const Box* box, char* whole, char* part) {
  const ptrdiff_t values = box->extent[0] * box->extent[1] * box->extent[2];
  copy_box(box, whole, part, 1);
  MPI_Allreduce(MPI_IN_PLACE, whole, (int)(values * box->value_bytes), MPI_BYTE, MPI_BOR,
                MPI_COMM_WORLD);
}
