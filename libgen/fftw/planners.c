/* Making a plan. */

static fftw_plan fftw_make_plan(int rank, const int* n, int kind, const fftw_r2r_kind* kinds,
                                int count, fftw_array from, fftw_array to);

static int fftw_is_real_dft(int kind) { return kind == VOLUTE_R2C || kind == VOLUTE_C2R; }

/* Whether a dimension is part of the shape. */
static int fftw_matters(int n, int kind, int is_last) {
  return n > 1 || (kind >= FFTW_REDFT00 && kind <= FFTW_RODFT11) ||
         (is_last && fftw_is_real_dft(kind));
}

/* `n` has all dimensions, and `kept` says which are part of the shape, or is NULL if all are. */
static fftw_side fftw_side_of(int rank, const int* n, const int* kept, int kind, int is_output,
                              int in_place, fftw_array array) {
  fftw_side side;
  memset(&side, 0, sizeof side);
  side.parts = kind < VOLUTE_FORWARD || kind == (is_output ? VOLUTE_C2R : VOLUTE_R2C) ? 1 : 2;
  side.distance = array.distance * side.parts;
  side.span = side.parts;
  int axis = 0;
  for (int i = 0; i < rank; ++i) axis += !kept || kept[i];
  ptrdiff_t step = array.stride * side.parts;
  for (int i = rank - 1; i >= 0; --i) {
    const int halved = i == rank - 1 && fftw_is_real_dft(kind);
    const ptrdiff_t bins = n[i] / 2 + 1, extent = halved && side.parts == 2 ? bins : n[i];
    if (!kept || kept[i]) {
      side.extents[--axis] = extent;
      side.steps[axis] = extent > 1 ? step : 0;
      side.span += (extent - 1) * (step < 0 ? -step : step);
    }
    step *= array.embed                             ? array.embed[i]
            : halved && side.parts == 1 && in_place ? 2 * bins
                                                    : extent;
  }
  return side;
}

static int fftw_same_steps(const fftw_side* a, const fftw_side* b) {
  return memcmp(a->steps, b->steps, sizeof a->steps) == 0;
}

/* In place, whether no transform writes where another one reads. */
static int fftw_keeps_apart(const fftw_plan plan) {
  const fftw_side *in = &plan->in, *out = &plan->out;
  const ptrdiff_t distance = in->distance < 0 ? -in->distance : in->distance;
  int forwards = 1;
  for (int i = 0; i < plan->shape.rank; ++i)
    forwards = forwards && in->steps[i] >= 0 && out->steps[i] >= 0;
  if (plan->count <= 1 || in->distance != out->distance) return plan->count <= 1;
  return (in->parts == out->parts && fftw_same_steps(in, out)) ||
         (forwards && distance >= in->span && distance >= out->span);
}

static void fftw_take_sides(fftw_plan plan, int kind, int in_place, const ptrdiff_t* spacing) {
  const fftw_array from = {NULL, NULL, spacing[0], spacing[1]},
                   to = {NULL, NULL, spacing[2], spacing[3]};
  plan->own_in = fftw_side_of(plan->shape.rank, plan->shape.n, NULL, kind, 0, in_place, from);
  plan->own_out = fftw_side_of(plan->shape.rank, plan->shape.n, NULL, kind, 1, in_place, to);
  plan->own_in_place = in_place;
}

/* Lets the plan use an offer, and gives how well that fits. */
static int fftw_fit(fftw_plan plan, const fftw_offer* offer, int kind) {
  const int in_place = plan->source == plan->target, apart = !in_place || fftw_keeps_apart(plan);
  plan->offer = offer;
  fftw_take_sides(plan, kind, offer->in_place, offer->spacing);
  const int reads = fftw_same_steps(&plan->in, &plan->own_in),
            writes = fftw_same_steps(&plan->out, &plan->own_out);
  const int spaced = offer->batch == 1 || (plan->in.distance == plan->own_in.distance &&
                                           plan->out.distance == plan->own_out.distance);
  plan->gathered = plan->scatters = 0;
  if (reads && writes && spaced && in_place == offer->in_place) {
    if (plan->count == offer->batch) return VOLUTE_AS_ONE_CALL;
    if (plan->count % offer->batch == 0 && apart) return VOLUTE_IN_A_LOOP;
  }
  plan->gathered = !apart ? plan->count : offer->in_place || !reads;
  plan->scatters = offer->in_place || !writes || (in_place && !plan->gathered);
  if (offer->batch > 1) return VOLUTE_UNFIT;
  return plan->gathered && plan->scatters ? VOLUTE_WITH_TWO_COPIES : VOLUTE_WITH_ONE_COPY;
}

static void fftw_print_manifest(const fftw_shape* shape) {
  static const char* const names[] = {"",     "",     "DHT",  "DCT1", "DCT3",
                                      "DCT2", "DCT4", "DST1", "DST3", "DST2",
                                      "DST4", "DFT",  "IDFT", "RDFT", "IRDFT"};
  char name[640] = "", formula[720] = "";
  int mixed = 0;
  for (int i = 0; i < shape->rank; ++i) mixed |= shape->kinds[i] != shape->kinds[0];
  if (mixed || shape->rank == 1) {
    for (int i = 0; i < shape->rank; ++i) {
      sprintf(name + strlen(name), "_%s_%d", names[shape->kinds[i]], shape->n[i]);
      sprintf(formula + strlen(formula), "%s%s(%d)", i > 0 ? " (x) " : "", names[shape->kinds[i]],
              shape->n[i]);
    }
  } else {
    sprintf(name, "_%s", names[shape->kinds[0]]);
    sprintf(formula, "%s([", names[shape->kinds[0]]);
    for (int i = 0; i < shape->rank; ++i) {
      sprintf(name + strlen(name), "_%d", shape->n[i]);
      sprintf(formula + strlen(formula), "%d%s", shape->n[i], i + 1 < shape->rank ? ", " : "])");
    }
  }
  fprintf(stderr,
          "# The library %s lacks a plan. These lines of its manifest would add "
          "it:\n[[transform]]\nname = \"plan%s\"\nformula = \"%s\"\n%s\n",
          fftw_library, name, formula, fftw_options);
}

static int fftw_choose_offer(fftw_plan plan, int kind) {
  const fftw_offer* best = NULL;
  int best_fit = VOLUTE_UNFIT;
  for (const fftw_offer* offer = fftw_offers; offer->call; ++offer) {
    const int fit = memcmp(&offer->shape, &plan->shape, sizeof plan->shape) == 0
                        ? fftw_fit(plan, offer, kind)
                        : VOLUTE_UNFIT;
    if (fit <= best_fit) continue;
    best = offer;
    best_fit = fit;
  }
  if (!best) fftw_print_manifest(&plan->shape);
  if (!best || best->init() != 0) return 0;
  if (fftw_fit(plan, best, kind) == VOLUTE_AS_ONE_CALL) plan->direct = best->call;
  if (best_fit < VOLUTE_IN_A_LOOP)
    plan->buffer_length = (size_t)((plan->gathered + 1) * fftw_room(plan));
  return 1;
}

/* Half-complex transforms are real DFTs in another order, so each axis gets a plan of its own. */
static int fftw_plan_axes(fftw_plan plan, int kind) {
  static const ptrdiff_t dense[] = {1, 0, 1, 0};
  fftw_real two[2];
  const fftw_array from = {two, NULL, 1, 0}, to = {two + 1, NULL, 1, 0};
  int complete = 1;
  fftw_take_sides(plan, kind, 1, dense);
  for (int i = 0; i < plan->shape.rank; ++i) {
    const int own = plan->shape.kinds[i];
    plan->axes[i] = fftw_make_plan(1, &plan->shape.n[i],
                                   own == FFTW_R2HC   ? VOLUTE_R2C
                                   : own == FFTW_HC2R ? VOLUTE_C2R
                                                      : own,
                                   NULL, 1, from, to);
    complete = complete && plan->axes[i];
  }
  plan->gathered = plan->source != plan->target || fftw_keeps_apart(plan) ? 1 : plan->count;
  plan->scatters = 1;
  plan->buffer_length = (size_t)((plan->gathered + 2) * fftw_room(plan) + 4);
  return complete;
}

/* `kinds` has one for each dimension, or is NULL if all have `kind`. */
static fftw_plan fftw_make_plan(int rank, const int* n, int kind, const fftw_r2r_kind* kinds,
                                int count, fftw_array from, fftw_array to) {
  int kept[VOLUTE_MOST_RANK] = {0}, valid = rank >= 0 && rank <= VOLUTE_MOST_RANK && count >= 0,
      by_axes = 0;
  double points = 1;
  fftw_plan plan = (fftw_plan)calloc(1, sizeof *plan);
  if (!plan) return NULL;
  for (int i = 0; valid && i < rank; ++i) {
    const int own = kinds ? (int)kinds[i] : kind;
    points *= n[i];
    valid = n[i] >= (own == FFTW_REDFT00 ? 2 : 1) && points < 1e15 &&
            (!kinds || (own >= FFTW_R2HC && own <= FFTW_RODFT11));
    kept[i] = fftw_matters(n[i], own, i == rank - 1);
    if (!kept[i]) continue;
    plan->shape.n[plan->shape.rank] = n[i];
    plan->shape.kinds[plan->shape.rank++] = (unsigned char)own;
    by_axes |= own == FFTW_R2HC || own == FFTW_HC2R;
  }
  if (valid) {
    plan->source = from.data;
    plan->target = to.data;
    plan->count = count;
    plan->in = fftw_side_of(rank, n, kept, kind, 0, from.data == to.data, from);
    plan->out = fftw_side_of(rank, n, kept, kind, 1, from.data == to.data, to);
    if (by_axes || plan->shape.rank == 0 ? fftw_plan_axes(plan, kind)
                                         : fftw_choose_offer(plan, kind))
      return plan;
  }
  fftw_destroy_plan(plan);
  return NULL;
}

fftw_plan fftw_plan_many_dft(int rank, const int* n, int howmany, fftw_complex* in,
                             const int* inembed, int istride, int idist, fftw_complex* out,
                             const int* onembed, int ostride, int odist, int sign, unsigned flags) {
  const fftw_array from = {(fftw_real*)in, inembed, istride, idist},
                   to = {(fftw_real*)out, onembed, ostride, odist};
  (void)flags;
  return fftw_make_plan(rank, n, sign < 0 ? VOLUTE_FORWARD : VOLUTE_BACKWARD, NULL, howmany, from,
                        to);
}

fftw_plan fftw_plan_dft(int rank, const int* n, fftw_complex* in, fftw_complex* out, int sign,
                        unsigned flags) {
  return fftw_plan_many_dft(rank, n, 1, in, NULL, 1, 0, out, NULL, 1, 0, sign, flags);
}

fftw_plan fftw_plan_dft_1d(int n0, fftw_complex* in, fftw_complex* out, int sign, unsigned flags) {
  const int n[] = {n0};
  return fftw_plan_dft(1, n, in, out, sign, flags);
}

fftw_plan fftw_plan_dft_2d(int n0, int n1, fftw_complex* in, fftw_complex* out, int sign,
                           unsigned flags) {
  const int n[] = {n0, n1};
  return fftw_plan_dft(2, n, in, out, sign, flags);
}

fftw_plan fftw_plan_dft_3d(int n0, int n1, int n2, fftw_complex* in, fftw_complex* out, int sign,
                           unsigned flags) {
  const int n[] = {n0, n1, n2};
  return fftw_plan_dft(3, n, in, out, sign, flags);
}

void fftw_execute_dft(const fftw_plan plan, fftw_complex* in, fftw_complex* out) {
  fftw_run(plan, (const fftw_real*)in, (fftw_real*)out);
}

fftw_plan fftw_plan_many_dft_r2c(int rank, const int* n, int howmany, fftw_real* in,
                                 const int* inembed, int istride, int idist, fftw_complex* out,
                                 const int* onembed, int ostride, int odist, unsigned flags) {
  const fftw_array from = {(fftw_real*)in, inembed, istride, idist},
                   to = {(fftw_real*)out, onembed, ostride, odist};
  (void)flags;
  return fftw_make_plan(rank, n, VOLUTE_R2C, NULL, howmany, from, to);
}

fftw_plan fftw_plan_dft_r2c(int rank, const int* n, fftw_real* in, fftw_complex* out,
                            unsigned flags) {
  return fftw_plan_many_dft_r2c(rank, n, 1, in, NULL, 1, 0, out, NULL, 1, 0, flags);
}

fftw_plan fftw_plan_dft_r2c_1d(int n0, fftw_real* in, fftw_complex* out, unsigned flags) {
  const int n[] = {n0};
  return fftw_plan_dft_r2c(1, n, in, out, flags);
}

fftw_plan fftw_plan_dft_r2c_2d(int n0, int n1, fftw_real* in, fftw_complex* out, unsigned flags) {
  const int n[] = {n0, n1};
  return fftw_plan_dft_r2c(2, n, in, out, flags);
}

fftw_plan fftw_plan_dft_r2c_3d(int n0, int n1, int n2, fftw_real* in, fftw_complex* out,
                               unsigned flags) {
  const int n[] = {n0, n1, n2};
  return fftw_plan_dft_r2c(3, n, in, out, flags);
}

void fftw_execute_dft_r2c(const fftw_plan plan, fftw_real* in, fftw_complex* out) {
  fftw_run(plan, (const fftw_real*)in, (fftw_real*)out);
}

fftw_plan fftw_plan_many_dft_c2r(int rank, const int* n, int howmany, fftw_complex* in,
                                 const int* inembed, int istride, int idist, fftw_real* out,
                                 const int* onembed, int ostride, int odist, unsigned flags) {
  const fftw_array from = {(fftw_real*)in, inembed, istride, idist},
                   to = {(fftw_real*)out, onembed, ostride, odist};
  (void)flags;
  return fftw_make_plan(rank, n, VOLUTE_C2R, NULL, howmany, from, to);
}

fftw_plan fftw_plan_dft_c2r(int rank, const int* n, fftw_complex* in, fftw_real* out,
                            unsigned flags) {
  return fftw_plan_many_dft_c2r(rank, n, 1, in, NULL, 1, 0, out, NULL, 1, 0, flags);
}

fftw_plan fftw_plan_dft_c2r_1d(int n0, fftw_complex* in, fftw_real* out, unsigned flags) {
  const int n[] = {n0};
  return fftw_plan_dft_c2r(1, n, in, out, flags);
}

fftw_plan fftw_plan_dft_c2r_2d(int n0, int n1, fftw_complex* in, fftw_real* out, unsigned flags) {
  const int n[] = {n0, n1};
  return fftw_plan_dft_c2r(2, n, in, out, flags);
}

fftw_plan fftw_plan_dft_c2r_3d(int n0, int n1, int n2, fftw_complex* in, fftw_real* out,
                               unsigned flags) {
  const int n[] = {n0, n1, n2};
  return fftw_plan_dft_c2r(3, n, in, out, flags);
}

void fftw_execute_dft_c2r(const fftw_plan plan, fftw_complex* in, fftw_real* out) {
  fftw_run(plan, (const fftw_real*)in, (fftw_real*)out);
}

fftw_plan fftw_plan_many_r2r(int rank, const int* n, int howmany, fftw_real* in, const int* inembed,
                             int istride, int idist, fftw_real* out, const int* onembed,
                             int ostride, int odist, const fftw_r2r_kind* kind, unsigned flags) {
  const fftw_array from = {(fftw_real*)in, inembed, istride, idist},
                   to = {(fftw_real*)out, onembed, ostride, odist};
  (void)flags;
  return fftw_make_plan(rank, n, FFTW_DHT, kind, howmany, from, to);
}

fftw_plan fftw_plan_r2r(int rank, const int* n, fftw_real* in, fftw_real* out,
                        const fftw_r2r_kind* kind, unsigned flags) {
  return fftw_plan_many_r2r(rank, n, 1, in, NULL, 1, 0, out, NULL, 1, 0, kind, flags);
}

fftw_plan fftw_plan_r2r_1d(int n0, fftw_real* in, fftw_real* out, fftw_r2r_kind kind0,
                           unsigned flags) {
  const int n[] = {n0};
  const fftw_r2r_kind kind[] = {kind0};
  return fftw_plan_r2r(1, n, in, out, kind, flags);
}

fftw_plan fftw_plan_r2r_2d(int n0, int n1, fftw_real* in, fftw_real* out, fftw_r2r_kind kind0,
                           fftw_r2r_kind kind1, unsigned flags) {
  const int n[] = {n0, n1};
  const fftw_r2r_kind kind[] = {kind0, kind1};
  return fftw_plan_r2r(2, n, in, out, kind, flags);
}

fftw_plan fftw_plan_r2r_3d(int n0, int n1, int n2, fftw_real* in, fftw_real* out,
                           fftw_r2r_kind kind0, fftw_r2r_kind kind1, fftw_r2r_kind kind2,
                           unsigned flags) {
  const int n[] = {n0, n1, n2};
  const fftw_r2r_kind kind[] = {kind0, kind1, kind2};
  return fftw_plan_r2r(3, n, in, out, kind, flags);
}

void fftw_execute_r2r(const fftw_plan plan, fftw_real* in, fftw_real* out) {
  fftw_run(plan, (const fftw_real*)in, (fftw_real*)out);
}
