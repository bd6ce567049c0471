/* From the arguments of any planner to a plan. */

/* Each library says whether it takes a problem at all. */
static int fftw_takes(const volute_problem* problem, unsigned flags);

/* No memory has so many reals, and below that no arithmetic on places overflows. */
#define VOLUTE_MOST_REALS ((double)PTRDIFF_MAX / 8)

/* The kind of a request for real transforms, whose axes each have their own. */
#define VOLUTE_R2R FFTW_DHT

/* Lists of Fortran's start with the innermost dimension. */
#define VOLUTE_ROW_MAJOR 0
#define VOLUTE_COLUMN_MAJOR 1

typedef struct {
  int kind;
  /* For real transforms, one for each axis. */
  const fftw_r2r_kind* kinds;
  int order;
  fftw_pointers arrays[2];
  /* Whether the strides of a complex side count reals. */
  int split;
  unsigned flags;
} fftw_request;

static fftw_request fftw_request_for(int kind, fftw_pointers in, fftw_pointers out, int split,
                                     unsigned flags) {
  const fftw_request request = {kind, NULL, VOLUTE_ROW_MAJOR, {in, out}, split, flags};
  return request;
}

static fftw_request fftw_dft(fftw_complex* in, fftw_complex* out, int sign, unsigned flags) {
  return fftw_request_for(sign == FFTW_FORWARD ? VOLUTE_FORWARD : VOLUTE_BACKWARD,
                          fftw_complex_at(in), fftw_complex_at(out), 0, flags);
}

static fftw_request fftw_r2c(fftw_real* in, fftw_complex* out, unsigned flags) {
  return fftw_request_for(VOLUTE_R2C, fftw_real_at(in), fftw_complex_at(out), 0, flags);
}

static fftw_request fftw_c2r(fftw_complex* in, fftw_real* out, unsigned flags) {
  return fftw_request_for(VOLUTE_C2R, fftw_complex_at(in), fftw_real_at(out), 0, flags);
}

static fftw_request fftw_r2r(fftw_real* in, fftw_real* out, const fftw_r2r_kind* kinds,
                             unsigned flags) {
  fftw_request request =
      fftw_request_for(VOLUTE_R2R, fftw_real_at(in), fftw_real_at(out), 0, flags);
  request.kinds = kinds;
  return request;
}

static fftw_request fftw_split_dft(fftw_real* ri, fftw_real* ii, fftw_real* ro, fftw_real* io,
                                   unsigned flags) {
  return fftw_request_for(VOLUTE_FORWARD, fftw_split_at(ri, ii), fftw_split_at(ro, io), 1, flags);
}

static fftw_request fftw_split_r2c(fftw_real* in, fftw_real* ro, fftw_real* io, unsigned flags) {
  return fftw_request_for(VOLUTE_R2C, fftw_real_at(in), fftw_split_at(ro, io), 1, flags);
}

static fftw_request fftw_split_c2r(fftw_real* ri, fftw_real* ii, fftw_real* out, unsigned flags) {
  return fftw_request_for(VOLUTE_C2R, fftw_split_at(ri, ii), fftw_real_at(out), 1, flags);
}

static int fftw_is_complex(const fftw_request* request, int side) {
  return request->kind != VOLUTE_R2R && request->kind != (side ? VOLUTE_C2R : VOLUTE_R2C);
}

static int fftw_place_in_list(const fftw_request* request, int axis, int rank) {
  return request->order == VOLUTE_ROW_MAJOR ? axis : rank - 1 - axis;
}

/* A problem, while its dimensions are added. */
typedef struct {
  volute_problem problem;
  /* Whether no planner could take its numbers, whether it has no values, and whether a dimension
   * has no meaning or is too large. */
  int is_malformed, is_empty, is_impossible;
  double points, reach;
} fftw_draft;

static void fftw_start(fftw_draft* draft, const fftw_request* request, int rank, int loops) {
  fftw_begin(&draft->problem, request->split, request->arrays[0].re == request->arrays[1].re);
  draft->is_malformed = rank < 0 || loops < 0;
  draft->is_empty = draft->is_impossible = 0;
  draft->points = draft->reach = 1;
  const volute_dim point = {request->kind, 1, {0, 0}};
  if (rank == 0) fftw_add_dim(&draft->problem, point);
}

/* The strides are as the planner got them. An axis of -1 is a loop. */
static void fftw_extend(fftw_draft* draft, const fftw_request* request, int axis, int rank,
                        fftw_iodim64 given) {
  volute_dim dim = {request->kind, given.n, {given.is, given.os}};
  if (axis < 0) {
    dim.kind = VOLUTE_LOOP;
  } else if (request->kind == VOLUTE_R2R) {
    memcpy(&dim.kind, &request->kinds[fftw_place_in_list(request, axis, rank)], sizeof dim.kind);
    draft->is_malformed |= dim.kind < FFTW_R2HC || dim.kind > FFTW_RODFT11;
  } else if (fftw_is_real_dft(dim.kind) && axis < rank - 1) {
    dim.kind = dim.kind == VOLUTE_R2C ? VOLUTE_FORWARD : VOLUTE_BACKWARD;
  }
  draft->is_malformed |= dim.n < (axis < 0 ? 0 : 1);
  draft->is_empty |= dim.n == 0;
  draft->points *= (double)dim.n;
  for (int side = 0; side < 2; ++side) {
    const double reach = (double)dim.n * (double)dim.strides[side];
    if (dim.n > 1) draft->reach += reach < 0 ? -reach : reach;
  }
  /* One place stays free, for the axis of a copy. */
  draft->is_impossible |= (dim.kind == FFTW_REDFT00 && dim.n == 1) ||
                          draft->problem.count + 1 == VOLUTE_MOST_DIMS ||
                          draft->points > VOLUTE_MOST_REALS || draft->reach > VOLUTE_MOST_REALS;
  if (draft->is_malformed || draft->is_empty || draft->is_impossible) return;
  for (int side = 0; side < 2; ++side)
    dim.strides[side] *= dim.n > 1 && fftw_is_complex(request, side) && !request->split ? 2 : 1;
  fftw_add_dim(&draft->problem, dim);
}

/* Whether each complex side has its imaginary parts so far from the real ones, in whole values. */
static int fftw_interleaves(const volute_problem* problem, const fftw_pointers* arrays, int reals) {
  int holds = 1;
  for (int side = 0; side < 2; ++side) {
    if (volute_parts(problem, side) == 1) continue;
    holds = holds && (uintptr_t)arrays[side].im - (uintptr_t)arrays[side].re ==
                         (uintptr_t)(reals * (ptrdiff_t)sizeof(fftw_real));
    for (int i = 0; i < problem->count; ++i)
      holds = holds && problem->dims[i].strides[side] % 2 == 0;
  }
  return holds;
}

/* A split planner may get ordinary complex arrays. With their parts exchanged, a DFT runs
 * backwards. */
static void fftw_join_parts(volute_problem* problem, fftw_pointers* arrays) {
  const int backwards = problem->dims[problem->count - 1].kind == VOLUTE_FORWARD &&
                        fftw_interleaves(problem, arrays, -1);
  if (!backwards && !fftw_interleaves(problem, arrays, 1)) return;
  problem->split = 0;
  for (int side = 0; side < 2; ++side) arrays[side] = fftw_joined(arrays[side]);
  for (int i = problem->loops; backwards && i < problem->count; ++i)
    problem->dims[i].kind = VOLUTE_BACKWARD;
}

static fftw_plan fftw_plan_of(fftw_step* step, const fftw_pointers* arrays, int split) {
  const fftw_plan plan = (fftw_plan)calloc(1, sizeof *plan);
  if (!plan) fftw_destroy_steps(step);
  if (!plan) return NULL;
  plan->step = step;
  plan->split = split;
  memcpy(plan->arrays, arrays, sizeof plan->arrays);
  if (step && !split && step->places[0].offset == 0 && step->places[1].offset == 0)
    plan->direct = (fftw_plain_call)step->code.call;
  return plan;
}

/* In place, the imaginary parts of the output take the place of the input's, and no other. */
static int fftw_is_half_in_place(const fftw_request* request) {
  const fftw_pointers in = request->arrays[0], out = request->arrays[1];
  return fftw_is_real_dft(request->kind) ? in.re != out.re && in.im == out.im
                                         : (in.re == out.re) != (in.im == out.im);
}

static fftw_plan fftw_finish(fftw_draft* draft, fftw_request* request) {
  volute_problem* const problem = &draft->problem;
  fftw_pointers* const arrays = request->arrays;
  if (draft->is_malformed) return NULL;
  if (draft->is_empty) return fftw_plan_of(NULL, arrays, request->split);
  if (draft->is_impossible || fftw_is_half_in_place(request)) return NULL;
  fftw_complete(problem, request->kind != VOLUTE_R2R);
  if (problem->split) fftw_join_parts(problem, arrays);
  if (problem->in_place && fftw_is_copy(problem) && fftw_has_equal_sides(problem))
    return fftw_plan_of(NULL, arrays, problem->split);
  fftw_step* const step =
      fftw_takes(problem, request->flags) ? fftw_step_for(problem, request->flags) : NULL;
  return step ? fftw_plan_of(step, arrays, problem->split) : NULL;
}

/* One side of a batch, as the advanced planners get it. */
typedef struct {
  const int* embed;
  int stride, distance;
} fftw_spacing;

static fftw_spacing fftw_spacing_of(const int* embed, int stride, int distance) {
  const fftw_spacing spacing = {embed, stride, distance};
  return spacing;
}

/* The stride of an axis. A real DFT in place has room for its bins in each row. */
static ptrdiff_t fftw_stride_of(const fftw_request* request, int side, fftw_spacing spacing,
                                int axis, int rank, const int* n) {
  ptrdiff_t stride = spacing.stride;
  for (int inner = axis + 1; inner < rank; ++inner) {
    ptrdiff_t room = (spacing.embed ? spacing.embed : n)[fftw_place_in_list(request, inner, rank)];
    if (!spacing.embed && inner == rank - 1 && fftw_is_real_dft(request->kind)) {
      const int in_place = request->arrays[0].re == request->arrays[1].re;
      room = fftw_is_complex(request, side) ? room / 2 + 1 : in_place ? room / 2 * 2 + 2 : room;
    }
    if ((double)fftw_abs(stride) * (double)fftw_abs(room) > VOLUTE_MOST_REALS) return PTRDIFF_MAX;
    stride *= room;
  }
  return stride;
}

static fftw_plan fftw_advanced_plan(fftw_request request, int rank, const int* n, int howmany,
                                    fftw_spacing in, fftw_spacing out) {
  fftw_draft draft;
  fftw_start(&draft, &request, rank, 1);
  const fftw_iodim64 loop = {howmany, in.distance, out.distance};
  fftw_extend(&draft, &request, -1, rank, loop);
  for (int axis = 0; axis < rank; ++axis) {
    const fftw_iodim64 dim = {n[fftw_place_in_list(&request, axis, rank)],
                              fftw_stride_of(&request, 0, in, axis, rank, n),
                              fftw_stride_of(&request, 1, out, axis, rank, n)};
    fftw_extend(&draft, &request, axis, rank, dim);
  }
  return fftw_finish(&draft, &request);
}

static fftw_plan fftw_basic_plan(fftw_request request, int rank, const int* n) {
  const fftw_spacing dense = {NULL, 1, 0};
  return fftw_advanced_plan(request, rank, n, 1, dense, dense);
}

/* The dimensions that a guru planner gets, in one of three forms. */
typedef struct {
  int rank;
  const fftw_iodim* narrow;
  const fftw_iodim64* wide;
  const int *n, *is, *os;
} fftw_dims;

static fftw_iodim64 fftw_dim_at(const fftw_dims* dims, int i) {
  if (dims->wide) return dims->wide[i];
  const fftw_iodim* const narrow = dims->narrow;
  const fftw_iodim64 dim = {narrow ? narrow[i].n : dims->n[i], narrow ? narrow[i].is : dims->is[i],
                            narrow ? narrow[i].os : dims->os[i]};
  return dim;
}

static fftw_plan fftw_guru_plan(fftw_request request, fftw_dims axes, fftw_dims loops) {
  fftw_draft draft;
  fftw_start(&draft, &request, axes.rank, loops.rank);
  for (int i = 0; i < loops.rank; ++i)
    fftw_extend(&draft, &request, -1, axes.rank, fftw_dim_at(&loops, i));
  for (int i = 0; i < axes.rank; ++i)
    fftw_extend(&draft, &request, i, axes.rank, fftw_dim_at(&axes, i));
  return fftw_finish(&draft, &request);
}
