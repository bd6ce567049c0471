/* Lays out the plan of the function f for each of so many ranks, and lets it post its messages to a
 * mock of MPI. It prints the largest message's reals, or what is wrong.
 *
 * The values are too many to visit, so each gets the weight w0(i) w1(j) w2(k) of its indices, with
 * random w modulo 2^64. A box's sum of weights then takes three subtractions, and two collections
 * of boxes have the same sum only if they hold each value equally often. */
#include <stdio.h>

#include "f.c"

static struct {
  volute_mpi_plan plan;
  int exchange, chunk;
  const volute_mpi_piece** piece_of[2];
  /* Of what is sent and of what is received, the second also with the ranks and the chunk. */
  uint64_t weight[2], addressed[2];
  ptrdiff_t largest;
} walk;

static void require(int holds, const char* fault) {
  if (holds) return;
  printf("rank %d, exchange %d: %s\n", walk.plan.rank, walk.exchange, fault);
  exit(1);
}

static uint64_t scrambled(uint64_t x) {
  x = (x ^ x >> 31) * 0x9E3779B97F4A7C15U + 1;
  x = (x ^ x >> 29) * 0xBF58476D1CE4E5B9U;
  return x ^ x >> 32;
}

/* scrambled() stands for the running sum of a dimension's weights, which are all odd. */
static uint64_t weight_of(const volute_mpi_box* box) {
  uint64_t weight = 1;
  for (int d = 0; d < 3; ++d) {
    const uint64_t first = (uint64_t)box->start[d], end = first + (uint64_t)box->count[d];
    weight *= 2 * (scrambled(3 * end + d) - scrambled(3 * first + d)) + end - first;
  }
  return weight;
}

static int lies_in(volute_mpi_box box, const volute_mpi_box* other) {
  const ptrdiff_t values = volute_mpi_values(&box);
  return volute_mpi_clip(&box, other) && volute_mpi_values(&box) == values;
}

/* Works out from the address and the type which values the message has. */
static int note_message(const void* data, int count, MPI_Datatype type, int peer, int receives) {
  const volute_mpi_plan* const plan = &walk.plan;
  const volute_mpi_piece* const piece = walk.piece_of[receives][peer];
  require(piece && count == 1 && type.loops == 2, "a message has no piece");
  const int outer = plan->outermost;
  require(type.stride[0] == piece->stride[1 - outer] && type.stride[1] == piece->stride[outer],
          "a message has other strides than its piece");
  volute_mpi_box box = piece->box;
  box.count[outer] = type.count[1];
  box.count[1 - outer] = type.count[0];
  box.count[2] = type.run / piece->stride[2];
  const ptrdiff_t place = (const char*)data - plan->memory[piece->memory];
  ptrdiff_t rest = place - piece->offset;
  for (int k = 0; rest > 0 && k < 3; ++k) {
    const int major = piece->stride[0] == piece->stride[1] ? piece->box.count[0] == 1
                                                           : piece->stride[0] < piece->stride[1];
    const int d = k == 2 ? 2 : k ^ major;
    box.start[d] += rest / piece->stride[d];
    rest %= piece->stride[d];
  }
  require(rest == 0 && lies_in(box, &piece->box), "a message is not within its piece");
  require(piece->memory >= VOLUTE_MPI_CALLERS || place + (type.count[0] - 1) * type.stride[0] +
                                                         (type.count[1] - 1) * type.stride[1] +
                                                         type.run <=
                                                     plan->scratch_bytes[piece->memory],
          "a message is not within the scratch");
  const uint64_t weight = weight_of(&box), sender = receives ? peer : plan->rank,
                 receiver = receives ? plan->rank : peer;
  walk.weight[receives] += weight;
  walk.addressed[receives] += weight * scrambled(sender << 36 | receiver << 8 | walk.chunk);
  const ptrdiff_t reals = volute_mpi_values(&box) * piece->stride[2] / f_program.real_bytes;
  if (reals > walk.largest) walk.largest = reals;
  return 0;
}

/* Gives the weight of the values that the rank keeps. */
static uint64_t post_all(int e, int receives, int ranks) {
  volute_mpi_plan* const plan = &walk.plan;
  const volute_mpi_store* const store = &plan->store[2 * e + receives];
  const volute_mpi_array* const array =
      &f_arrays[receives ? f_exchanges[e].to : f_exchanges[e].from];
  const volute_mpi_box own = volute_mpi_box_of(array, plan->grid, plan->rank);
  const int chunks = f_exchanges[e].after > 0 ? plan->chunks : 1;
  memset(walk.piece_of[receives], 0, (size_t)ranks * sizeof *walk.piece_of[0]);
  for (int i = 0; i < store->pieces; ++i) {
    require(lies_in(store->piece[i].box, &own), "a piece is not within the rank's box");
    walk.piece_of[receives][store->piece[i].peer] = &store->piece[i];
  }
  walk.exchange = e;
  for (walk.chunk = 0; walk.chunk < chunks; ++walk.chunk)
    require(volute_mpi_post_chunk(plan, e, walk.chunk, chunks, receives) == 0, "a count is wrong");
  const volute_mpi_piece* const kept = walk.piece_of[receives][plan->rank];
  return kept ? weight_of(&kept->box) : 0;
}

int main(int count, char** arguments) {
  enum { exchanges = sizeof f_exchanges / sizeof *f_exchanges };
  const int ranks = count > 1 ? atoi(arguments[1]) : 1;
  uint64_t moved[exchanges][2] = {{0}}, addressed[exchanges][2] = {{0}};
  MPI_Request request;
  for (int end = 0; end < 2; ++end) walk.piece_of[end] = calloc((size_t)ranks, sizeof(void*));
  for (int rank = 0; rank < ranks; ++rank) {
    memset(&walk.plan, 0, sizeof walk.plan);
    require(volute_mpi_lay_out(&walk.plan, &f_program, rank, ranks) == 0, "no memory");
    for (int i = 0; i < VOLUTE_MPI_CALLERS + f_program.sides; ++i)
      walk.plan.memory[i] = (char*)((uintptr_t)(i + 1) << 52);
    walk.plan.request = &request;
    for (int store = 0; store < 2 * exchanges; ++store) {
      const int e = store / 2, end = store % 2;
      walk.weight[end] = walk.addressed[end] = 0;
      moved[e][end] += post_all(e, end, ranks);
      moved[e][end] += walk.weight[end];
      addressed[e][end] += walk.addressed[end];
    }
    for (int store = 0; store < 2 * exchanges; ++store) free(walk.plan.store[store].piece);
    free(walk.plan.store);
  }
  for (walk.exchange = 0; walk.exchange < exchanges; ++walk.exchange) {
    const int e = walk.exchange;
    const ptrdiff_t* const extent = f_arrays[f_exchanges[e].from].extent;
    const volute_mpi_box whole = {{0, 0, 0}, {extent[0], extent[1], extent[2]}};
    require(moved[e][0] == weight_of(&whole), "not every value is sent or kept once");
    require(moved[e][1] == weight_of(&whole), "not every value is received or kept once");
    require(addressed[e][0] == addressed[e][1], "the sends and the receives do not match");
  }
  printf("%td\n", walk.largest);
  return 0;
}
