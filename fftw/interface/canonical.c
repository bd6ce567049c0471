/* The canonical form of a problem. */

static ptrdiff_t fftw_abs(ptrdiff_t x) { return x < 0 ? -x : x; }

static int fftw_is_real_dft(int kind) { return kind == VOLUTE_R2C || kind == VOLUTE_C2R; }

static int fftw_is_trigonometric(int kind) { return kind >= FFTW_REDFT00 && kind <= FFTW_RODFT11; }

static int fftw_comes_before(const volute_dim* a, const volute_dim* b) {
  if ((a->kind == VOLUTE_LOOP) != (b->kind == VOLUTE_LOOP)) return a->kind == VOLUTE_LOOP;
  if (fftw_is_real_dft(a->kind) || fftw_is_real_dft(b->kind)) return fftw_is_real_dft(b->kind);
  /* A dimension of one point has no stride to go by, so it keeps its place. */
  if (a->n == 1 || b->n == 1) return 0;
  const int side = fftw_abs(a->strides[1]) != fftw_abs(b->strides[1]);
  return fftw_abs(a->strides[side]) > fftw_abs(b->strides[side]);
}

static int fftw_continues(const volute_dim* outer, const volute_dim* inner) {
  return outer->strides[0] == inner->n * inner->strides[0] &&
         outer->strides[1] == inner->n * inner->strides[1];
}

static void fftw_remove_dim(volute_problem* problem, int place) {
  problem->loops -= place < problem->loops;
  for (--problem->count; place < problem->count; ++place)
    problem->dims[place] = problem->dims[place + 1];
}

/* Adds a dimension in its place, unless it changes nothing. */
static void fftw_add_dim(volute_problem* problem, volute_dim dim) {
  if (dim.n == 1 && !fftw_is_trigonometric(dim.kind) && !fftw_is_real_dft(dim.kind)) return;
  if (dim.n == 1) dim.strides[0] = dim.strides[1] = 0;
  int place = problem->count++;
  for (; place > 0 && fftw_comes_before(&dim, &problem->dims[place - 1]); --place)
    problem->dims[place] = problem->dims[place - 1];
  problem->dims[place] = dim;
  problem->loops += dim.kind == VOLUTE_LOOP;
}

/* Follows the last fftw_add_dim. A problem that only copies gets an axis of one point. */
static void fftw_complete(volute_problem* problem, int is_complex) {
  for (int i = problem->loops - 1; i > 0; --i) {
    if (!fftw_continues(&problem->dims[i - 1], &problem->dims[i])) continue;
    problem->dims[i].n *= problem->dims[i - 1].n;
    fftw_remove_dim(problem, i - 1);
  }
  const volute_dim point = {is_complex ? VOLUTE_FORWARD : (int)FFTW_DHT, 1, {0, 0}};
  if (problem->count == problem->loops) problem->dims[problem->count++] = point;
}

static void fftw_begin(volute_problem* problem, int split, int in_place) {
  problem->split = split;
  problem->in_place = in_place;
  problem->loops = problem->count = 0;
}

/* After a change to its dimensions. */
static void fftw_make_canonical(volute_problem* problem) {
  const int count = problem->count,
            is_complex = volute_parts(problem, 0) + volute_parts(problem, 1) > 2;
  problem->loops = problem->count = 0;
  for (int i = 0; i < count; ++i) fftw_add_dim(problem, problem->dims[i]);
  fftw_complete(problem, is_complex);
}

/* The product of the extents from a dimension on, on the larger side. */
static ptrdiff_t fftw_points_from(const volute_problem* problem, int first) {
  ptrdiff_t points = 1;
  for (int i = first; i < problem->count; ++i) points *= problem->dims[i].n;
  return points;
}

/* The reals that a side takes up, relative to its first value. */
typedef struct {
  ptrdiff_t lowest, end;
} fftw_range;

static fftw_range fftw_range_from(const volute_problem* problem, int first, int side) {
  fftw_range range = {0, problem->split ? 1 : volute_parts(problem, side)};
  for (int i = first; i < problem->count; ++i) {
    const ptrdiff_t reach =
        (volute_extent(&problem->dims[i], side) - 1) * problem->dims[i].strides[side];
    *(reach < 0 ? &range.lowest : &range.end) += reach;
  }
  return range;
}

/* Whether each output has the place of the input with the same index. */
static int fftw_has_equal_sides(const volute_problem* problem) {
  int equal = volute_parts(problem, 0) == volute_parts(problem, 1);
  for (int i = 0; i < problem->count; ++i)
    equal = equal && problem->dims[i].strides[0] == problem->dims[i].strides[1];
  return equal;
}

/* Whether it only moves values. */
static int fftw_is_copy(const volute_problem* problem) {
  return fftw_points_from(problem, problem->loops) == 1 && problem->count == problem->loops + 1 &&
         !fftw_is_trigonometric(problem->dims[problem->loops].kind);
}
