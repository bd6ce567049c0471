/* A fixed library solves a problem with the functions that it has: by a call where their layouts
 * agree, and through a buffer where they do not. */

static void* fftw_hold(void* owner) { return owner; }

static void fftw_release(void* owner) { (void)owner; }

static int fftw_takes(const volute_problem* problem, unsigned flags) {
  (void)problem;
  (void)flags;
  return 1;
}

/* Whether an offer may be for the axes of a problem. If so, it gives the offer's own problem. */
static int fftw_unpack(const fftw_offer* offer, const volute_problem* problem,
                       volute_problem* own) {
  if (offer->points != fftw_points_from(problem, problem->loops)) return 0;
  fftw_begin(own, offer->split, offer->in_place);
  for (own->count = 0; own->count < offer->count; ++own->count)
    own->dims[own->count] = offer->dims[own->count];
  fftw_make_canonical(own);
  return 1;
}

static fftw_step* fftw_call_offer(const fftw_offer* offer, const volute_problem* own) {
  return offer->init() == 0 ? fftw_call_step(own, &offer->code) : NULL;
}

static int fftw_same_strides(const volute_problem* a, const volute_problem* b, int side) {
  int same = 1;
  for (int i = 0; i < a->count; ++i)
    same = same && a->dims[i].strides[side] == b->dims[i].strides[side];
  return same;
}

/* How many calls of a function with the problem `own` make up the other one, along its first
 * dimension; 0 if no number does. */
static ptrdiff_t fftw_calls_for(const volute_problem* problem, const volute_problem* own) {
  int same = own->count == problem->count && own->split == problem->split &&
             own->in_place == problem->in_place && fftw_same_strides(own, problem, 0) &&
             fftw_same_strides(own, problem, 1);
  for (int i = 0; same && i < own->count; ++i) {
    const volute_dim *part = &own->dims[i], *whole = &problem->dims[i];
    same = part->kind == whole->kind &&
           (i == 0 && own->loops > 0 ? whole->n % part->n == 0 : whole->n == part->n);
  }
  return same ? problem->dims[0].n / own->dims[0].n : 0;
}

/* For two single transforms: puts the axes of `own` into the order of the other's, if it has the
 * same ones. */
static int fftw_align_axes(const volute_problem* problem, volute_problem* own) {
  if (own->count != problem->count || own->split) return 0;
  for (int i = 0; i < own->count; ++i) {
    int j = i;
    while (j < own->count &&
           (own->dims[j].n != problem->dims[i].n || own->dims[j].kind != problem->dims[i].kind))
      ++j;
    if (j == own->count) return 0;
    const volute_dim found = own->dims[j];
    own->dims[j] = own->dims[i];
    own->dims[i] = found;
  }
  return 1;
}

/* Whether a function with the problem `own` needs the buffer on a side. */
static int fftw_needs_buffer(const volute_problem* problem, const volute_problem* own, int side) {
  return own->in_place || (problem->split && volute_parts(problem, side) == 2) ||
         !fftw_same_strides(problem, own, side) ||
         (side == 1 && problem->in_place && !fftw_needs_buffer(problem, own, 0));
}

/* The offer for a single transform that needs the fewest copies, or NULL. */
static const fftw_offer* fftw_nearest_offer(const volute_problem* problem, volute_problem* best) {
  const fftw_offer* nearest = NULL;
  int fewest = 3;
  volute_problem own;
  for (const fftw_offer* offer = fftw_offers; offer->init; ++offer) {
    if (!fftw_unpack(offer, problem, &own) || !fftw_align_axes(problem, &own)) continue;
    const int copies = fftw_needs_buffer(problem, &own, 0) + fftw_needs_buffer(problem, &own, 1);
    if (copies >= fewest) continue;
    nearest = offer;
    fewest = copies;
    *best = own;
  }
  return nearest;
}

static fftw_step* fftw_through_buffer(const volute_problem* problem, const fftw_offer* offer,
                                      const volute_problem* own) {
  fftw_step* steps = fftw_call_offer(offer, own);
  fftw_step* copies[2] = {NULL, NULL};
  ptrdiff_t length = 0;
  for (int side = 0; side < 2; ++side) {
    if (!fftw_needs_buffer(problem, own, side)) continue;
    const ptrdiff_t start = own->in_place ? 0 : (length + 15) / 16 * 16,
                    origin = start + offer->code.origins[side],
                    end = origin + fftw_range_from(own, 0, side).end;
    steps = fftw_moved(steps, side, VOLUTE_IN_BUFFER, origin);
    copies[side] = fftw_buffer_copy(problem, own, side, origin);
    length = end > length ? end : length;
  }
  if (fftw_needs_buffer(problem, own, 0)) steps = fftw_then(copies[0], steps);
  if (fftw_needs_buffer(problem, own, 1)) steps = fftw_then(steps, copies[1]);
  return length > 0 ? fftw_group(steps, length) : steps;
}

static int fftw_is_halfcomplex(const volute_dim* dim) { return dim->kind <= FFTW_HC2R; }

/* A halfcomplex line as a real DFT whose bins are in the buffer. */
static volute_problem fftw_with_bins(const volute_problem* line) {
  volute_problem bins = *line;
  const int side = line->dims[0].kind == FFTW_R2HC;
  bins.in_place = 0;
  bins.dims[0].kind = side ? VOLUTE_R2C : VOLUTE_C2R;
  bins.dims[0].strides[side] = 2;
  return bins;
}

/* The line has the real part of bin k at k, and its imaginary part at n - k. */
static fftw_step* fftw_through_bins(const volute_problem* line, unsigned flags) {
  const volute_problem bins = fftw_with_bins(line);
  const int side = line->dims[0].kind == FFTW_R2HC;
  const ptrdiff_t n = line->dims[0].n, stride = line->dims[0].strides[side];
  volute_dim re = {VOLUTE_LOOP, n / 2 + 1, {2, 2}}, im = {VOLUTE_LOOP, (n - 1) / 2, {2, 2}};
  re.strides[side] = stride;
  im.strides[side] = -stride;
  fftw_step *const backwards =
                       fftw_moved(fftw_copy_step(&im, 1, 1, 1), side, side, (n - 1) * stride),
                   *const copies = fftw_then(
                       fftw_moved(fftw_copy_step(&re, 1, 1, 1), !side, VOLUTE_IN_BUFFER, 0),
                       fftw_moved(backwards, !side, VOLUTE_IN_BUFFER, 3)),
                   *const dft = fftw_moved(fftw_solve(&bins, flags), side, VOLUTE_IN_BUFFER, 0);
  return fftw_group(side ? fftw_then(dft, copies) : fftw_then(copies, dft), n + 3);
}

static fftw_step* fftw_solve_single(const volute_problem* problem, unsigned flags) {
  volute_problem own;
  const fftw_offer* const offer = fftw_nearest_offer(problem, &own);
  if (offer) return fftw_through_buffer(problem, offer, &own);
  int has_halfcomplex = 0;
  for (int i = 0; i < problem->count; ++i)
    has_halfcomplex |= fftw_is_halfcomplex(&problem->dims[i]);
  if (has_halfcomplex && problem->count > 1) return fftw_by_axes(problem, flags);
  if (has_halfcomplex) {
    const volute_problem bins = fftw_with_bins(problem);
    if (fftw_nearest_offer(&bins, &own)) return fftw_through_bins(problem, flags);
  }
  fftw_print_hint(problem);
  return NULL;
}

static fftw_step* fftw_solve(const volute_problem* problem, unsigned flags) {
  ptrdiff_t chunk = 1;
  volute_problem own;
  for (const fftw_offer* offer = fftw_offers; offer->init; ++offer) {
    const ptrdiff_t calls = fftw_unpack(offer, problem, &own) ? fftw_calls_for(problem, &own) : 0;
    if (calls == 1) return fftw_call_offer(offer, &own);
    if (calls > 1 && own.dims[0].n > chunk) chunk = own.dims[0].n;
  }
  if (fftw_is_copy(problem) && (problem->loops == 0 || !problem->in_place))
    return fftw_copy_step(problem->dims, problem->loops > 0 ? problem->loops : 1,
                          volute_parts(problem, 0), volute_parts(problem, 1));
  return problem->loops > 0 ? fftw_in_chunks(problem, chunk, flags)
                            : fftw_solve_single(problem, flags);
}
