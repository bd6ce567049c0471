/* A rank's part of an array, whose whole is a file of reals in row-major order. The problem gives
 * `real` and DIMENSIONS. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  /* An array of two dimensions has a first of extent 1. Along the last, these count reals. */
  ptrdiff_t extent[3], start[3], count[3];
  /* The reals from one row to the next in memory. */
  ptrdiff_t pitch;
} Part;

/* The caller of the ranks reads the text. */
static void give_up(const char* reason) {
  printf("unavailable: %s\n", reason);
  fflush(stdout);
  MPI_Abort(MPI_COMM_WORLD, 3);
}

static void start_ranks(void) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  puts("started");
  fflush(stdout);
}

static void* got(void* memory) {
  if (!memory) give_up("a rank ran out of memory");
  return memory;
}

/* The arguments count values, of so many reals each. */
static Part part_of(const ptrdiff_t* extent, const ptrdiff_t* start, const ptrdiff_t* count,
                    ptrdiff_t reals) {
  Part part = {{1, 1, 1}, {0, 0, 0}, {1, 1, 1}, 0};
  for (int d = 0; d < DIMENSIONS; ++d) {
    const ptrdiff_t unit = d == DIMENSIONS - 1 ? reals : 1;
    part.extent[3 - DIMENSIONS + d] = unit * extent[d];
    part.start[3 - DIMENSIONS + d] = unit * start[d];
    part.count[3 - DIMENSIONS + d] = unit * count[d];
  }
  part.pitch = part.count[2];
  return part;
}

/* The file for a side is in the folder, and has its number as its name. */
static void transfer(const char* folder, int side, const Part* part, real* data, int writes) {
  char* const path = (char*)got(malloc(strlen(folder) + 16));
  sprintf(path, "%s/%d", folder, side);
  FILE* const file = fopen(path, writes ? "r+b" : "rb");
  const size_t length = (size_t)part->count[2];
  int is_well = file != NULL && setvbuf(file, NULL, _IONBF, 0) == 0;
  for (ptrdiff_t row = 0; is_well && length > 0 && row < part->count[0] * part->count[1]; ++row) {
    const ptrdiff_t i = part->start[0] + row / part->count[1],
                    j = part->start[1] + row % part->count[1];
    const ptrdiff_t first = (i * part->extent[1] + j) * part->extent[2] + part->start[2];
    real* const values = data + row * part->pitch;
    is_well = fseek(file, (long)(first * (ptrdiff_t)sizeof(real)), SEEK_SET) == 0 &&
              (writes ? fwrite(values, sizeof(real), length, file)
                      : fread(values, sizeof(real), length, file)) == length;
  }
  if (!is_well || fclose(file) != 0) give_up("a rank cannot use the temporary folder");
  free(path);
}
