/* As much of MPI as generated code uses. Nothing is sent: walk.c is told of each message. */
#include <stddef.h>

typedef int MPI_Comm, MPI_Request, MPI_Op;
typedef ptrdiff_t MPI_Aint;
/* A run of bytes, in up to two loops. */
typedef struct {
  ptrdiff_t run, count[2], stride[2];
  int loops;
} MPI_Datatype;

enum { MPI_SUCCESS, MPI_COMM_NULL, MPI_MAX };
static const MPI_Datatype MPI_FLOAT = {4, {1, 1}, {0, 0}, 0}, MPI_INT = {4, {1, 1}, {0, 0}, 0},
                          MPI_DOUBLE = {8, {1, 1}, {0, 0}, 0};
#define MPI_STATUSES_IGNORE NULL

static int note_message(const void* data, int count, MPI_Datatype type, int peer, int receives);
#define MPI_Isend(data, count, type, peer, ...) note_message(data, count, type, peer, 0)
#define MPI_Irecv(data, count, type, peer, ...) note_message(data, count, type, peer, 1)

static int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype* made) {
  *made = old;
  made->run *= count;
  return count < 1;
}

static int MPI_Type_create_hvector(int count, int length, MPI_Aint stride, MPI_Datatype old,
                                   MPI_Datatype* made) {
  if (count < 1 || length != 1 || old.loops > 1) return 1;
  *made = old;
  made->count[old.loops] = count;
  made->stride[made->loops++] = stride;
  return 0;
}

#define MPI_Type_commit(type) 0
#define MPI_Type_free(type) (void)(type)

/* The walk calls none of these. */
#define MPI_Initialized(flag) abort()
#define MPI_Finalized(flag) abort()
#define MPI_Comm_rank(...) abort()
#define MPI_Comm_size(...) abort()
#define MPI_Comm_free(...) abort()
#define MPI_Comm_dup(...) (abort(), 1)
#define MPI_Comm_test_inter(...) (abort(), 1)
#define MPI_Allreduce(...) (abort(), 1)
#define MPI_Testall(...) (abort(), 1)
#define MPI_Waitall(...) (abort(), 1)
#define MPI_Wtime() (abort(), 1)
