/* What can be done with a plan, other than executing it. */

void fftw_destroy_plan(fftw_plan plan) {
  if (plan) fftw_destroy_steps(plan->step);
  free(plan);
}

fftw_plan fftw_copy_plan(fftw_plan plan) {
  fftw_step* const step = plan && plan->step ? fftw_duplicate(plan->step) : NULL;
  return plan && (step || !plan->step) ? fftw_plan_of(step, plan->arrays, plan->split) : NULL;
}

static double fftw_count(const fftw_step* step, int operation) {
  double count = 0;
  for (; step; step = step->next)
    count +=
        step->code.operations[operation] + (double)step->loop.n * fftw_count(step->body, operation);
  return count;
}

void fftw_flops(const fftw_plan plan, double* add, double* mul, double* fused) {
  *add = fftw_count(plan->step, 0);
  *mul = fftw_count(plan->step, 1);
  *fused = fftw_count(plan->step, 2);
}

double fftw_estimate_cost(const fftw_plan plan) {
  return fftw_count(plan->step, 0) + fftw_count(plan->step, 1) + 2 * fftw_count(plan->step, 2);
}

double fftw_cost(const fftw_plan plan) { return fftw_estimate_cost(plan); }

/* Both write after so many characters, unless the text is NULL, and give the new length. */
static size_t fftw_append(char* text, size_t length, const char* more) {
  if (text) memcpy(text + length, more, strlen(more) + 1);
  return length + strlen(more);
}

static size_t fftw_describe(char* text, size_t length, const fftw_step* step) {
  for (; step; step = step->next) {
    char words[40];
    snprintf(words, sizeof words, step->body ? "%.0f times " : "copy %.0f", (double)step->loop.n);
    length = fftw_append(text, length, "(");
    length = fftw_append(text, length, step->code.call ? step->code.name : words);
    length = fftw_append(text, fftw_describe(text, length, step->body), step->next ? ") " : ")");
  }
  return length;
}

char* fftw_sprint_plan(const fftw_plan plan) {
  char* const text = (char*)malloc(fftw_describe(NULL, sizeof "()", plan->step));
  if (text && fftw_describe(text, 0, plan->step) == 0) fftw_append(text, 0, "()");
  return text;
}

void fftw_fprint_plan(const fftw_plan plan, FILE* file) {
  char* const text = fftw_sprint_plan(plan);
  if (text) fputs(text, file);
  free(text);
}

void fftw_print_plan(const fftw_plan plan) { fftw_fprint_plan(plan, stdout); }
