/* Tries the function f, of three dimensions in double precision, on real ranks. The argument says
 * what is tried. It prints its findings, or the line of a check that fails. */
#include <fftw3-mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, ranks;

#define CHECK(condition) \
  ((condition) ? 0 : (printf("rank %d, line %d\n", rank, __LINE__), MPI_Abort(MPI_COMM_WORLD, 1)))

/* The generated code gets its memory from these. The allocation number `refused` fails. */
static long allocations, refused = -1, live, bytes;
static void* counted_calloc(size_t count, size_t size) {
  if (allocations++ == refused) return NULL;
  ++live;
  bytes += (long)(count * size);
  return calloc(count, size);
}
static void counted_free(void* memory) {
  live -= memory != NULL;
  free(memory);
}
#define malloc(size) counted_calloc(1, size)
#define calloc counted_calloc
#define free counted_free
#include "f.c"
#undef malloc
#undef calloc
#undef free

static long messages, sent;
int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  int size = 0;
  MPI_Type_size(type, &size);
  ++messages;
  sent += (long)count * size;
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
}

static long bytes_of_side(const f_plan* plan, int side) {
  ptrdiff_t start[3], count[3];
  f_box(plan, side, start, count);
  return count[0] * count[1] * count[2] * f_arrays[side].value_bytes;
}

/* An empty part is NULL. */
static double* new_side(const f_plan* plan, int side) {
  return bytes_of_side(plan, side) > 0 ? calloc(1, (size_t)bytes_of_side(plan, side)) : NULL;
}

static long over_ranks(long value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_LONG, operation, MPI_COMM_WORLD);
  return value;
}

/* Prints the messages and the bytes of one call, over all ranks. With `even`, all send alike. */
static void count_traffic(f_plan* plan, int even) {
  CHECK(f(plan, new_side(plan, 0), new_side(plan, 1)) == 0);
  const long all_messages = over_ranks(messages, MPI_SUM), all_bytes = over_ranks(sent, MPI_SUM);
  CHECK(!even || (messages * ranks == all_messages && sent * ranks == all_bytes));
  if (rank == 0) printf("%ld %ld\n", all_messages, all_bytes);
}

static void count_memory(f_plan* plan) {
  const long before = allocations;
  CHECK(f(plan, new_side(plan, 0), new_side(plan, 1)) == 0 && allocations == before);
  CHECK(bytes > bytes_of_side(plan, 1) && bytes <= 2 * bytes_of_side(plan, 0));
}

/* The output is transposed. Each leading group of the ranks is a communicator in turn. */
static void compare_boxes(void) {
  fftw_mpi_init();
  for (int group = 1; group <= ranks; ++group) {
    MPI_Comm comm;
    f_plan* plan = (f_plan*)&comm;
    MPI_Comm_split(MPI_COMM_WORLD, rank < group ? 0 : MPI_UNDEFINED, 0, &comm);
    CHECK(f_create(comm, &plan) == (rank < group ? 0 : 2) && (plan != NULL) == (rank < group));
    if (!plan) continue;
    ptrdiff_t length[2], first[2], start[3], count[3];
    fftw_mpi_local_size_transposed(3, f_arrays[1].extent, comm, &length[0], &first[0], &length[1],
                                   &first[1]);
    for (int side = 0; side < 2; ++side) {
      f_box(plan, side, start, count);
      CHECK(start[side] == first[side] && count[side] == length[side]);
      CHECK(start[1 - side] == 0 && count[1 - side] == f_arrays[side].extent[1 - side]);
      CHECK(start[2] == 0 && count[2] == f_arrays[side].extent[2]);
    }
    CHECK(f(plan, new_side(plan, 0), new_side(plan, 1)) == 0);
    f_destroy(plan);
  }
}

/* Each fault is on rank 1 alone. */
static void provoke_errors(f_plan* plan) {
  f_plan* other = NULL;
  const long held = live;
  int status = 1, failures = -1;
  while (status != 0) {
    ++failures;
    refused = rank == 1 ? allocations + failures : -1;
    status = f_create(MPI_COMM_WORLD, &other);
    CHECK(over_ranks(status, MPI_MIN) == over_ranks(status, MPI_MAX));
    CHECK(status == 0 || (status == 1 && other == NULL && live == held));
  }
  refused = -1;
  f_destroy(other);
  CHECK(failures >= 3 && live == held);
  CHECK(f_create(MPI_COMM_WORLD, rank == 1 ? NULL : &other) == 2 && live == held);
  double *const in = new_side(plan, 0), *const out = new_side(plan, 1);
  CHECK(f(plan, rank == 1 ? NULL : in, out) == 2 && f(plan, in, rank == 1 ? NULL : out) == 2);
  CHECK(f(NULL, in, out) == 2 && f(plan, in, out) == 0);
  f_destroy(NULL);
}

int main(int count, char** arguments) {
  f_plan* plan = NULL;
  if (count != 2 || f_create(MPI_COMM_WORLD, &plan) != 2) return 2;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  CHECK(f_create(MPI_COMM_WORLD, &plan) == 0);
  if (strcmp(arguments[1], "each") == 0 || strcmp(arguments[1], "mean") == 0) {
    count_traffic(plan, strcmp(arguments[1], "each") == 0);
  } else if (strcmp(arguments[1], "memory") == 0) {
    count_memory(plan);
  } else if (strcmp(arguments[1], "boxes") == 0) {
    compare_boxes();
  } else {
    provoke_errors(plan);
  }
  f_destroy(plan);
  CHECK(live == 0);
  MPI_Finalize();
  return 0;
}
