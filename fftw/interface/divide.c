/* Dividing a problem that no one function serves into smaller ones. */

/* Each library says how it solves a problem that is within the limits, or is a single line. */
static fftw_step* fftw_solve(const volute_problem* problem, unsigned flags);

static fftw_step* fftw_step_for(const volute_problem* problem, unsigned flags);

/* The limits of a generated function. */
#define VOLUTE_MOST_POINTS 134217728
#define VOLUTE_MOST_SPAN 274877906944.0
/* A chunk of a batch that is past them has about so many points, which bounds its scratch. */
#define VOLUTE_CHUNK_POINTS 4194304
/* So many neighbouring transforms fill vectors and cache lines. */
#define VOLUTE_NEIGHBOURS 16

/* In place, whether no trip of the first loop writes where another one reads. */
static int fftw_keeps_apart(const volute_problem* problem) {
  const ptrdiff_t* const strides = problem->dims[0].strides;
  const fftw_range in = fftw_range_from(problem, 1, 0), out = fftw_range_from(problem, 1, 1);
  const ptrdiff_t span =
      (in.end > out.end ? in.end : out.end) - (in.lowest < out.lowest ? in.lowest : out.lowest);
  return fftw_has_equal_sides(problem) ||
         (strides[0] == strides[1] && fftw_abs(strides[0]) >= span);
}

/* Copies between a side of a problem and the buffer, which has the layout of that side in `own`.
 * The two have their dimensions in the same order. */
static fftw_step* fftw_buffer_copy(const volute_problem* problem, const volute_problem* own,
                                   int side, ptrdiff_t offset) {
  volute_problem copy;
  fftw_begin(&copy, 0, 0);
  for (int i = 0; i < problem->count; ++i) {
    volute_dim dim = problem->dims[i];
    dim.n = volute_extent(&dim, side);
    dim.kind = VOLUTE_LOOP;
    dim.strides[!side] = own->dims[i].strides[side];
    fftw_add_dim(&copy, dim);
  }
  fftw_complete(&copy, 0);
  const int parts = volute_parts(problem, side);
  return fftw_moved(fftw_copy_step(copy.dims, copy.loops > 0 ? copy.loops : 1, parts, parts), !side,
                    VOLUTE_IN_BUFFER, offset);
}

/* A problem in place, as one from a copy of its whole input. */
static fftw_step* fftw_from_copy(const volute_problem* problem, unsigned flags) {
  volute_problem own = *problem;
  ptrdiff_t length = volute_parts(problem, 0);
  own.in_place = 0;
  for (int i = own.count - 1; i >= 0; length *= volute_extent(&own.dims[i--], 0))
    own.dims[i].strides[0] = length;
  fftw_step* const copy = fftw_buffer_copy(problem, &own, 0, 0);
  fftw_make_canonical(&own);
  return fftw_group(fftw_then(copy, fftw_moved(fftw_step_for(&own, flags), 0, VOLUTE_IN_BUFFER, 0)),
                    length);
}

static fftw_step* fftw_some_trips(const volute_problem* problem, ptrdiff_t trips, unsigned flags) {
  volute_problem some = *problem;
  some.dims[0].n = trips;
  fftw_make_canonical(&some);
  return fftw_step_for(&some, flags);
}

/* Takes so many trips of the first loop at a time, and then the rest. */
static fftw_step* fftw_in_chunks(const volute_problem* problem, ptrdiff_t chunk, unsigned flags) {
  if (problem->in_place && !fftw_keeps_apart(problem)) return fftw_from_copy(problem, flags);
  const volute_dim all = problem->dims[0],
                   loop = {
                       all.kind, all.n / chunk, {chunk * all.strides[0], chunk * all.strides[1]}};
  fftw_step* const chunks = fftw_repeated(fftw_some_trips(problem, chunk, flags), loop);
  if (all.n % chunk == 0) return chunks;
  fftw_step* rest = fftw_some_trips(problem, all.n % chunk, flags);
  for (int side = 0; side < 2; ++side)
    rest = fftw_moved(rest, side, side, loop.n * loop.strides[side]);
  return fftw_group(fftw_then(chunks, rest), 0);
}

/* The transforms along one axis: between the sides, or in place on the one that is given. */
#define VOLUTE_BOTH_SIDES 2
static fftw_step* fftw_along(const volute_problem* problem, int axis, int side, unsigned flags) {
  volute_problem lines;
  fftw_begin(&lines, problem->split, problem->in_place || side != VOLUTE_BOTH_SIDES);
  for (int i = 0; i < problem->count; ++i) {
    volute_dim dim = problem->dims[i];
    if (side != VOLUTE_BOTH_SIDES) {
      dim.n = volute_extent(&dim, side);
      dim.strides[!side] = dim.strides[side];
    }
    if (i != axis) dim.kind = VOLUTE_LOOP;
    fftw_add_dim(&lines, dim);
  }
  fftw_complete(&lines, volute_parts(problem, 0) + volute_parts(problem, 1) > 2);
  fftw_step* const step = fftw_step_for(&lines, flags);
  return side == VOLUTE_BOTH_SIDES ? step : fftw_moved(step, !side, side, 0);
}

/* One axis after another. On the way to real data, that overwrites the input. */
static fftw_step* fftw_by_axes(const volute_problem* problem, unsigned flags) {
  const int last = problem->count - 1, side = problem->dims[last].kind != VOLUTE_C2R;
  fftw_step* steps = fftw_along(problem, last, VOLUTE_BOTH_SIDES, flags);
  for (int axis = last - 1; axis >= problem->loops; --axis) {
    fftw_step* const other = fftw_along(problem, axis, side, flags);
    steps = side ? fftw_then(steps, other) : fftw_then(other, steps);
  }
  return fftw_group(steps, 0);
}

static int fftw_spans_too_much(const volute_problem* problem) {
  const fftw_range in = fftw_range_from(problem, 0, 0), out = fftw_range_from(problem, 0, 1);
  return (double)(in.end - in.lowest) > VOLUTE_MOST_SPAN ||
         (double)(out.end - out.lowest) > VOLUTE_MOST_SPAN;
}

static ptrdiff_t fftw_chunk_for(const volute_problem* problem) {
  const ptrdiff_t each = fftw_points_from(problem, 1);
  const int side_by_side = fftw_abs(problem->dims[0].strides[1]) <= 2;
  ptrdiff_t chunk = 1;
  while (2 * chunk * each <=
         (side_by_side && chunk < VOLUTE_NEIGHBOURS ? VOLUTE_MOST_POINTS : VOLUTE_CHUNK_POINTS))
    chunk *= 2;
  return chunk;
}

static fftw_step* fftw_step_for(const volute_problem* problem, unsigned flags) {
  const int too_many = fftw_points_from(problem, 0) > VOLUTE_MOST_POINTS;
  if (problem->count == 1 || (!too_many && !fftw_spans_too_much(problem)))
    return fftw_solve(problem, flags);
  if (problem->loops == 0) return fftw_by_axes(problem, flags);
  return fftw_in_chunks(problem, too_many ? fftw_chunk_for(problem) : 1, flags);
}
