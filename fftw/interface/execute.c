/* Executing a plan. */

typedef int (*fftw_plain_call)(const fftw_real*, fftw_real*);

struct fftw_plan_s {
  /* The function, if one call of it on the two arrays is all. */
  fftw_plain_call direct;
  fftw_pointers arrays[2];
  int split;
  /* NULL if there is nothing to do. */
  fftw_step* step;
};

/* FFTW's interface has no way to report this. */
static void fftw_out_of_memory(void) {
  fputs("fftw_execute: out of memory\n", stderr);
  abort();
}

static int fftw_call(const fftw_step* step, fftw_pointers x, fftw_pointers y) {
  typedef const fftw_real* in;
  typedef fftw_real* out;
  void (*const call)(void) = step->code.call;
  const int split_in = step->parts[0] == 2, split_out = step->parts[1] == 2;
  if (split_in && split_out) return ((int (*)(in, in, out, out))call)(x.re, x.im, y.re, y.im);
  if (split_in) return ((int (*)(in, in, out))call)(x.re, x.im, y.re);
  if (split_out) return ((int (*)(in, out, out))call)(x.re, y.re, y.im);
  return ((fftw_plain_call)call)(x.re, y.re);
}

static void fftw_copy(const fftw_step* step, fftw_pointers x, fftw_pointers y) {
  const ptrdiff_t n = step->loop.n, read = step->loop.strides[0], written = step->loop.strides[1];
  const int parts = step->parts[1];
  if (step->parts[0] == parts && read == parts && written == parts &&
      (parts == 1 || (x.im == x.re + 1 && y.im == y.re + 1))) {
    memmove(y.re, x.re, (size_t)(n * parts) * sizeof *x.re);
    return;
  }
  for (ptrdiff_t i = 0; i < n; ++i) {
    y.re[i * written] = x.re[i * read];
    if (parts == 2) y.im[i * written] = step->parts[0] == 2 ? x.im[i * read] : 0;
  }
}

static fftw_pointers fftw_advanced(fftw_pointers pointers, ptrdiff_t reals) {
  pointers.re += reals;
  pointers.im += reals;
  return pointers;
}

static fftw_pointers fftw_split_at(fftw_real* re, fftw_real* im) {
  const fftw_pointers pointers = {re, im};
  return pointers;
}

static fftw_pointers fftw_real_at(fftw_real* x) { return fftw_split_at(x, x); }

static fftw_pointers fftw_complex_at(void* x) {
  return fftw_split_at((fftw_real*)x, x ? (fftw_real*)x + 1 : NULL);
}

static void fftw_run_steps(fftw_step* step, const fftw_pointers* around);

static void fftw_run_body(fftw_step* step, fftw_pointers x, fftw_pointers y, fftw_pointers buffer) {
  for (ptrdiff_t i = 0; i < step->loop.n; ++i) {
    const fftw_pointers arrays[] = {fftw_advanced(x, i * step->loop.strides[0]),
                                    fftw_advanced(y, i * step->loop.strides[1]), buffer};
    fftw_run_steps(step->body, arrays);
  }
}

static void fftw_run_steps(fftw_step* step, const fftw_pointers* around) {
  for (; step; step = step->next) {
    const fftw_pointers x = fftw_advanced(around[step->places[0].array], step->places[0].offset),
                        y = fftw_advanced(around[step->places[1].array], step->places[1].offset);
    if (step->code.call) {
      if (fftw_call(step, x, y) != 0) fftw_out_of_memory();
    } else if (!step->body) {
      fftw_copy(step, x, y);
    } else if (step->buffer_length == 0) {
      fftw_run_body(step, x, y, around[VOLUTE_IN_BUFFER]);
    } else {
      void* buffer = volute_put_aside(&step->spare, NULL);
      if (!buffer) buffer = fftw_alloc_real(step->buffer_length);
      if (!buffer) fftw_out_of_memory();
      fftw_run_body(step, x, y, fftw_complex_at(buffer));
      fftw_free(volute_put_aside(&step->spare, buffer));
    }
  }
}

static void fftw_run(const fftw_plan plan, fftw_pointers x, fftw_pointers y) {
  if (!plan->direct) {
    const fftw_pointers arrays[] = {x, y, {NULL, NULL}};
    fftw_run_steps(plan->step, arrays);
  } else if (plan->direct(x.re, y.re) != 0) {
    fftw_out_of_memory();
  }
}

/* Two arrays of parts that a planner has found to be one of complex values, in either order. */
static fftw_pointers fftw_joined(fftw_pointers parts) {
  return parts.re > parts.im ? fftw_split_at(parts.im, parts.re) : parts;
}

static void fftw_run_split(const fftw_plan plan, fftw_pointers x, fftw_pointers y) {
  fftw_run(plan, plan->split ? x : fftw_joined(x), plan->split ? y : fftw_joined(y));
}

void fftw_execute(const fftw_plan plan) { fftw_run(plan, plan->arrays[0], plan->arrays[1]); }

void fftw_execute_dft(const fftw_plan plan, fftw_complex* in, fftw_complex* out) {
  fftw_run(plan, fftw_complex_at(in), fftw_complex_at(out));
}

void fftw_execute_dft_r2c(const fftw_plan plan, fftw_real* in, fftw_complex* out) {
  fftw_run(plan, fftw_real_at(in), fftw_complex_at(out));
}

void fftw_execute_dft_c2r(const fftw_plan plan, fftw_complex* in, fftw_real* out) {
  fftw_run(plan, fftw_complex_at(in), fftw_real_at(out));
}

void fftw_execute_r2r(const fftw_plan plan, fftw_real* in, fftw_real* out) {
  fftw_run(plan, fftw_real_at(in), fftw_real_at(out));
}

void fftw_execute_split_dft(const fftw_plan plan, fftw_real* ri, fftw_real* ii, fftw_real* ro,
                            fftw_real* io) {
  fftw_run_split(plan, fftw_split_at(ri, ii), fftw_split_at(ro, io));
}

void fftw_execute_split_dft_r2c(const fftw_plan plan, fftw_real* in, fftw_real* ro, fftw_real* io) {
  fftw_run_split(plan, fftw_real_at(in), fftw_split_at(ro, io));
}

void fftw_execute_split_dft_c2r(const fftw_plan plan, fftw_real* ri, fftw_real* ii,
                                fftw_real* out) {
  fftw_run_split(plan, fftw_split_at(ri, ii), fftw_real_at(out));
}
