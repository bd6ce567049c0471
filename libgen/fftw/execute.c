/* Executing a plan. */

static void fftw_run(fftw_plan plan, const fftw_real* in, fftw_real* out);

/* FFTW's interface has no way to report this. */
static void fftw_out_of_memory(void) {
  fprintf(stderr, "%s: out of memory\n", fftw_library);
  abort();
}

/* Copies the dimensions from `axis` on. */
static void fftw_copy(int axis, int rank, const fftw_side* from, const fftw_real* x,
                      const fftw_side* to, fftw_real* y) {
  const ptrdiff_t parts = from->parts, n = axis < rank ? from->extents[axis] : 1;
  const ptrdiff_t read = axis < rank ? from->steps[axis] : parts,
                  written = axis < rank ? to->steps[axis] : parts;
  if (axis + 1 < rank) {
    for (ptrdiff_t i = 0; i < n; ++i)
      fftw_copy(axis + 1, rank, from, x + i * read, to, y + i * written);
  } else if (read == parts && written == parts) {
    memcpy(y, x, (size_t)(n * parts) * sizeof *x);
  } else {
    for (ptrdiff_t i = 0; i < n; ++i) {
      y[i * written] = x[i * read];
      if (parts == 2) y[i * written + 1] = x[i * read + 1];
    }
  }
}

/* Transforms one line of a dense array where it is. The half-complex order has the real part of bin
 * k at k, and its imaginary part at n - k. */
static void fftw_run_line(fftw_plan axis, int kind, ptrdiff_t n, fftw_real* line, ptrdiff_t step,
                          fftw_real* x) {
  fftw_real* const y = x + n + 2;
  if (kind == FFTW_HC2R) {
    for (ptrdiff_t k = 0; 2 * k <= n; ++k) {
      x[2 * k] = line[k * step];
      x[2 * k + 1] = k > 0 ? line[(n - k) * step] : 0;
    }
  } else {
    for (ptrdiff_t i = 0; i < n; ++i) x[i] = line[i * step];
  }
  fftw_run(axis, x, y);
  for (ptrdiff_t i = 0; i < n; ++i)
    line[i * step] = y[kind != FFTW_R2HC ? i : 2 * i <= n ? 2 * i : 2 * (n - i) + 1];
}

/* The work, on the plan's own sides. */
static void fftw_work(fftw_plan plan, const fftw_real* x, fftw_real* y, fftw_real* lines) {
  if (plan->offer) {
    if (plan->offer->call(x, y) != 0) fftw_out_of_memory();
  } else if (plan->shape.rank == 0 && plan->in.parts < plan->out.parts) {
    y[1] = 0;
  }
  for (int i = 0; i < plan->shape.rank && plan->axes[i]; ++i) {
    const ptrdiff_t n = plan->shape.n[i], step = plan->own_in.steps[i];
    for (ptrdiff_t line = 0; line < plan->own_in.span / n; ++line)
      fftw_run_line(plan->axes[i], plan->shape.kinds[i], n,
                    y + line / step * step * n + line % step, step, lines);
  }
}

/* The buffer has this much room for each gathered input, and then an output or two lines. */
static ptrdiff_t fftw_room(const fftw_plan plan) {
  const ptrdiff_t span =
      plan->own_in.span > plan->own_out.span ? plan->own_in.span : plan->own_out.span;
  return (span + 15) / 16 * 16;
}

static void fftw_run_buffered(fftw_plan plan, const fftw_real* in, fftw_real* out) {
  const ptrdiff_t room = fftw_room(plan), gathered = plan->gathered;
  const int rank = plan->shape.rank;
  fftw_real* buffer = (fftw_real*)volute_put_aside(&plan->spare, NULL);
  if (!buffer) buffer = fftw_alloc_real(plan->buffer_length);
  if (!buffer) fftw_out_of_memory();
  for (ptrdiff_t i = 0; i < plan->count; ++i) {
    for (ptrdiff_t j = 0; j < gathered && i % gathered == 0; ++j)
      fftw_copy(0, rank, &plan->in, in + (i + j) * plan->in.distance, &plan->own_in,
                buffer + j * room);
    fftw_real *const slot = buffer + (gathered > 0 ? i % gathered * room : 0),
                     *const place = out + i * plan->out.distance;
    fftw_real* const y = plan->own_in_place ? slot
                         : plan->scatters   ? buffer + gathered * room
                                            : place;
    fftw_work(plan, gathered > 0 ? slot : in + i * plan->in.distance, y, buffer + gathered * room);
    if (plan->scatters) fftw_copy(0, rank, &plan->own_out, y, &plan->out, place);
  }
  fftw_free(volute_put_aside(&plan->spare, buffer));
}

static void fftw_run_in_steps(fftw_plan plan, const fftw_real* in, fftw_real* out) {
  if (plan->buffer_length > 0) {
    fftw_run_buffered(plan, in, out);
    return;
  }
  for (ptrdiff_t i = 0; i < plan->count; i += plan->offer->batch)
    fftw_work(plan, in + i * plan->in.distance, out + i * plan->out.distance, NULL);
}

static void fftw_run(fftw_plan plan, const fftw_real* in, fftw_real* out) {
  if (!plan->direct) {
    fftw_run_in_steps(plan, in, out);
  } else if (plan->direct(in, out) != 0) {
    fftw_out_of_memory();
  }
}

void fftw_execute(const fftw_plan plan) { fftw_run(plan, plan->source, plan->target); }

void fftw_destroy_plan(fftw_plan plan) {
  if (!plan) return;
  for (int i = 0; i < plan->shape.rank; ++i) fftw_destroy_plan(plan->axes[i]);
  fftw_free(plan->spare);
  free(plan);
}
