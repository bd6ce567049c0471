/* A plan is a tree of steps. Mostly that is a single call of a generated function. */

/* Each library says how its code stays in memory. The first gives NULL if it fails. */
static void* fftw_hold(void* owner);
static void fftw_release(void* owner);

/* The real and the imaginary part of a first value. */
typedef struct {
  fftw_real *re, *im;
} fftw_pointers;

/* A place in one of the three arrays of the step around. */
#define VOLUTE_IN_SOURCE 0
#define VOLUTE_IN_TARGET 1
#define VOLUTE_IN_BUFFER 2
typedef struct {
  int array;
  ptrdiff_t offset;
} fftw_place;

typedef struct fftw_step_s {
  /* The step that runs after it, in the same body. */
  struct fftw_step_s* next;
  fftw_place places[2];
  /* It calls its code if it has any. Otherwise, in each trip of its loop, it runs its body or else
   * copies a value. */
  volute_code code;
  volute_dim loop;
  struct fftw_step_s* body;
  /* For each side: the pointers that its code takes, or the reals of a value that it copies. */
  int parts[2];
  /* The reals of a buffer for the body, and one that the last call left behind. */
  size_t buffer_length;
  void* volatile spare;
} fftw_step;

/* Each function that makes a step gives NULL if it fails, or if it gets NULL for a part. */
static fftw_step* fftw_new_step(void) {
  fftw_step* const step = (fftw_step*)calloc(1, sizeof *step);
  if (!step) return NULL;
  step->places[1].array = VOLUTE_IN_TARGET;
  step->loop.n = 1;
  return step;
}

static void fftw_destroy_steps(fftw_step* step) {
  if (!step) return;
  fftw_destroy_steps(step->body);
  fftw_destroy_steps(step->next);
  if (step->code.owner) fftw_release(step->code.owner);
  fftw_free(step->spare);
  free(step);
}

static fftw_step* fftw_call_step(const volute_problem* problem, const volute_code* code) {
  fftw_step* const step = fftw_new_step();
  if (!step && code->owner) fftw_release(code->owner);
  if (!step) return NULL;
  step->code = *code;
  for (int side = 0; side < 2; ++side) {
    step->places[side].offset = -code->origins[side];
    step->parts[side] = problem->split ? volute_parts(problem, side) : 1;
  }
  return step;
}

/* Moves a side of a step to another array, so far from its start. */
static fftw_step* fftw_moved(fftw_step* step, int side, int array, ptrdiff_t offset) {
  if (!step) return NULL;
  step->places[side].array = array;
  step->places[side].offset += offset;
  return step;
}

static fftw_step* fftw_then(fftw_step* first, fftw_step* second) {
  if (!first || !second) {
    fftw_destroy_steps(first ? first : second);
    return NULL;
  }
  first->next = first->next ? fftw_then(first->next, second) : second;
  return first;
}

/* Some steps as one. */
static fftw_step* fftw_group(fftw_step* body, ptrdiff_t buffer_length) {
  fftw_step* const step = body ? fftw_new_step() : NULL;
  if (!step) fftw_destroy_steps(body);
  if (!step) return NULL;
  step->body = body;
  step->buffer_length = (size_t)buffer_length;
  if (buffer_length > 0) step->spare = fftw_alloc_real(step->buffer_length);
  if (buffer_length == 0 || step->spare) return step;
  fftw_destroy_steps(step);
  return NULL;
}

static fftw_step* fftw_repeated(fftw_step* body, volute_dim loop) {
  fftw_step* const step = fftw_group(body, 0);
  if (step) step->loop = loop;
  return step;
}

/* Copies values along at least one dimension. A real one becomes complex with 0 as its imaginary
 * part. */
static fftw_step* fftw_copy_step(const volute_dim* dims, int count, int from_parts, int to_parts) {
  if (count > 1)
    return fftw_repeated(fftw_copy_step(dims + 1, count - 1, from_parts, to_parts), dims[0]);
  fftw_step* const step = fftw_new_step();
  if (!step) return NULL;
  step->loop = dims[0];
  step->parts[0] = from_parts;
  step->parts[1] = to_parts;
  return step;
}

static fftw_step* fftw_duplicate(const fftw_step* step) {
  fftw_step* const twin =
      step->body ? fftw_group(fftw_duplicate(step->body), (ptrdiff_t)step->buffer_length)
                 : fftw_new_step();
  if (!twin) return NULL;
  memcpy(twin->places, step->places, sizeof step->places);
  memcpy(twin->parts, step->parts, sizeof step->parts);
  twin->loop = step->loop;
  twin->code = step->code;
  if (step->code.owner && (twin->code.owner = fftw_hold(step->code.owner)) == NULL) {
    fftw_destroy_steps(twin);
    return NULL;
  }
  return step->next ? fftw_then(twin, fftw_duplicate(step->next)) : twin;
}
