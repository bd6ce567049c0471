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
