/* Memory. */

void* fftw_malloc(size_t bytes) {
  /* Programs pass this memory to free(), which FFTW gets away with. Alignment only helps the speed.
   */
#if (__STDC_VERSION__ >= 201112L || __cplusplus >= 201703L) && !defined(_WIN32)
  return bytes < SIZE_MAX - 64 ? aligned_alloc(64, bytes / 64 * 64 + 64) : NULL;
#else
  return malloc(bytes);
#endif
}

void fftw_free(void* memory) { free(memory); }

fftw_real* fftw_alloc_real(size_t n) {
  return n > SIZE_MAX / sizeof(fftw_real) ? NULL : (fftw_real*)fftw_malloc(n * sizeof(fftw_real));
}

fftw_complex* fftw_alloc_complex(size_t n) {
  return n > SIZE_MAX / 2 ? NULL : (fftw_complex*)fftw_alloc_real(2 * n);
}

int fftw_alignment_of(fftw_real* memory) { return (int)((uintptr_t)memory % 16); }

/* What a plan is. Its operations are those of the scalar variant, and all count as additions. */

char* fftw_sprint_plan(const fftw_plan plan) {
  const char* name = plan->offer            ? plan->offer->name
                     : plan->shape.rank > 0 ? "rows and columns"
                                            : "copy";
  char* text = (char*)malloc(strlen(name) + 3);
  if (text) sprintf(text, "(%s)", name);
  return text;
}

void fftw_fprint_plan(const fftw_plan plan, FILE* file) {
  char* text = fftw_sprint_plan(plan);
  if (text) fputs(text, file);
  free(text);
}

void fftw_print_plan(const fftw_plan plan) { fftw_fprint_plan(plan, stdout); }

double fftw_estimate_cost(const fftw_plan plan) {
  double each = plan->offer ? plan->offer->operations / (double)plan->offer->batch : 0;
  for (int i = 0; i < plan->shape.rank && plan->axes[i]; ++i)
    each += fftw_estimate_cost(plan->axes[i]) * (double)(plan->own_in.span / plan->shape.n[i]);
  return each * (double)plan->count;
}

double fftw_cost(const fftw_plan plan) { return fftw_estimate_cost(plan); }

void fftw_flops(const fftw_plan plan, double* add, double* mul, double* fused) {
  *add = fftw_estimate_cost(plan);
  *mul = *fused = 0;
}

/* Planning measures nothing and keeps no state, and the manifest decides on threads. */

void fftw_cleanup(void) {}

void fftw_set_timelimit(double seconds) { (void)seconds; }

int fftw_init_threads(void) { return 1; }

void fftw_cleanup_threads(void) {}

void fftw_plan_with_nthreads(int threads) { (void)threads; }

int fftw_planner_nthreads(void) { return 1; }

void fftw_make_planner_thread_safe(void) {}

void fftw_threads_set_callback(void (*loop)(void* (*)(char*), char*, size_t, int, void*),
                               void* data) {
  (void)loop;
  (void)data;
}

/* Any wisdom is accepted, and none is given. A file that is there keeps its contents. */

void fftw_forget_wisdom(void) {}

int fftw_import_system_wisdom(void) { return 1; }

int fftw_import_wisdom_from_filename(const char* name) {
  FILE* file = fopen(name, "r");
  return file && fclose(file) == 0;
}

int fftw_import_wisdom_from_file(FILE* file) { return file != NULL; }

int fftw_import_wisdom_from_string(const char* text) { return text != NULL; }

int fftw_import_wisdom(int (*next)(void*), void* data) {
  (void)data;
  return next != NULL;
}

int fftw_export_wisdom_to_filename(const char* name) {
  FILE* file = fopen(name, "a");
  return file && fclose(file) == 0;
}

void fftw_export_wisdom_to_file(FILE* file) { (void)file; }

char* fftw_export_wisdom_to_string(void) { return (char*)calloc(1, 1); }

void fftw_export_wisdom(void (*put)(char, void*), void* data) {
  (void)put;
  (void)data;
}
