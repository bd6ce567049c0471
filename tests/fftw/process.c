/* How libvolute_fftw behaves in a process. The argument names one check. */
#define _GNU_SOURCE
#include <fenv.h>
#include <glob.h>
#include <limits.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checks.h"

static fftw_plan plan_for(int n, unsigned flags) {
  static fftw_complex arrays[2];
  return fftw_plan_dft_1d(n, arrays, arrays + 1, FFTW_FORWARD, flags);
}

static size_t count_threads(void) {
  glob_t tasks;
  glob("/proc/self/task/*", 0, NULL, &tasks);
  const size_t count = tasks.gl_pathc;
  globfree(&tasks);
  return count;
}

static void run_backwards(void* (*work)(char*), char* jobs, size_t bytes, int count, void* most) {
  if (count > *(int*)most) *(int*)most = count;
  while (count-- > 0) work(jobs + count * bytes);
}

static void threads(void) {
  int most_jobs = 0;
  CHECK(fftw_init_threads() && fftw_planner_nthreads() == 1);
  const fftw_plan alone = plan_for(1 << 18, FFTW_ESTIMATE);
  fftw_plan_with_nthreads(3);
  CHECK(fftw_planner_nthreads() == 3 && fftwf_planner_nthreads() == 1);
  const fftw_plan shared = plan_for(1 << 18, FFTW_ESTIMATE);
  CHECK(transforms_impulse(alone, 1 << 18) && count_threads() == 1);
  fftw_threads_set_callback(run_backwards, &most_jobs);
  CHECK(transforms_impulse(shared, 1 << 18) && count_threads() == 1 && most_jobs == 3);
  fftw_threads_set_callback(NULL, NULL);
  CHECK(transforms_impulse(shared, 1 << 18) && count_threads() == 3);
  if (fork() == 0) _exit(!transforms_impulse(shared, 1 << 18) || !plan_for(77, FFTW_ESTIMATE));
  int status;
  CHECK(wait(&status) > 0 && status == 0);
  fftw_plan_with_nthreads(-4);
  CHECK(fftw_planner_nthreads() == 1);
  fftw_plan_with_nthreads(INT_MAX);
  CHECK(transforms_impulse(plan_for(64, FFTW_ESTIMATE), 64));
  fftw_cleanup_threads();
  CHECK(fftw_planner_nthreads() == 1);
}

static int count_code(void) { return count_lines("/proc/self/maps", "r-xp 00000000 00:00"); }

static void sharing(void) {
  const int before = count_code();
  fftw_destroy_plan(plan_for(1000, FFTW_ESTIMATE));
  CHECK(count_code() == before + 1);
  fftw_plan plans[20];
  for (int i = 0; i < 20; ++i) plans[i] = plan_for(1000, FFTW_ESTIMATE);
  CHECK(count_code() == before + 1);
  for (int i = 0; i < 20; ++i) fftw_destroy_plan(plans[i]);
  for (int n = 2; n < 400; ++n) fftw_destroy_plan(plan_for(n, FFTW_ESTIMATE));
  CHECK(count_code() == before + 256);
  fftw_cleanup();
  CHECK(count_code() == before && mallinfo2().uordblks < 500000);
}

/* With more and more memory, planning fails until it works, and what it gives can be executed. */
static void memory(void) {
  enum { N = 3 << 18 };
  fftw_complex* const x = fftw_alloc_complex(N);
  memset(x, 0, N * sizeof *x);
  x[0][0] = 1;
  long pages;
  CHECK(fscanf(fopen("/proc/self/statm", "r"), "%ld", &pages) == 1);
  fftw_plan plan = NULL;
  int failures = -1;
  for (rlim_t more = 0; !plan; more += 300000, ++failures) {
    const struct rlimit limit = {pages * getpagesize() + more, RLIM_INFINITY};
    CHECK(failures < 1000 && setrlimit(RLIMIT_AS, &limit) == 0);
    plan = fftw_plan_dft_1d(N, x, x, FFTW_FORWARD, FFTW_MEASURE);
  }
  fftw_execute(plan);
  CHECK(failures > 10 && fabs(x[N - 1][0] - 1) < 1e-13);
}

static void nonsense(void) {
  double x[6];
  const fftw_iodim64 huge[] = {{1LL << 40, 1, 1}, {1LL << 40, 1LL << 40, 1LL << 40}},
                     far = {4, LLONG_MAX, 1}, prime = {2147483647, 1, 1};
  const int most[] = {INT_MAX, INT_MAX, INT_MAX, INT_MAX};
  const fftw_r2r_kind kinds[] = {FFTW_DHT, FFTW_DHT};
  CHECK(!fftw_plan_guru64_r2r(2, huge, 0, NULL, x, x + 2, kinds, FFTW_ESTIMATE));
  CHECK(!fftw_plan_guru64_r2r(1, huge, 0, NULL, x, x + 2, kinds, FFTW_MEASURE));
  CHECK(!fftw_plan_guru64_r2r(1, &far, 0, NULL, x, x + 2, kinds, FFTW_ESTIMATE));
  CHECK(!fftw_plan_guru64_r2r(1, &prime, 0, NULL, x, x + 2, kinds, FFTW_ESTIMATE));
  CHECK(!fftw_plan_dft_r2c(4, most, x, (fftw_complex*)x, FFTW_ESTIMATE));
  CHECK(!fftw_plan_dft(-1, most, NULL, NULL, FFTW_FORWARD, FFTW_ESTIMATE));
  CHECK(!fftw_plan_r2r_1d(2, x, x + 2, (fftw_r2r_kind)13, FFTW_ESTIMATE));
  CHECK(!fftw_copy_plan(NULL));
  /* Split arrays in place share the real parts, or both. */
  const fftw_iodim two = {2, 1, 1};
  CHECK(!fftw_plan_guru_split_dft_r2c(1, &two, 0, NULL, x, x + 2, x, FFTW_ESTIMATE));
  CHECK(!fftw_plan_guru_split_dft_c2r(1, &two, 0, NULL, x + 2, x, x, FFTW_ESTIMATE));
  CHECK(!fftw_plan_guru_split_dft(1, &two, 0, NULL, x, x + 2, x + 4, x + 2, FFTW_ESTIMATE));
}

/* The arrays of a batch may be as far apart as the heap and the stack, and outputs may overlap. */
static void distances(void) {
  double near[4] = {1, 2, 3, 4}, *const far = fftw_alloc_real(4), last[4];
  const fftw_r2r_kind kind = FFTW_R2HC;
  memcpy(far, (double[]){2, 4, 6, 8}, sizeof near);
  const ptrdiff_t distance = ((ptrdiff_t)far - (ptrdiff_t)near) / 8;
  const fftw_iodim64 line = {4, 1, 1}, both = {2, distance, distance}, into_one = {2, distance, 0};
  fftw_execute(fftw_plan_guru64_r2r(1, &line, 1, &into_one, near, last, &kind, FFTW_ESTIMATE));
  fftw_execute(fftw_plan_guru64_r2r(1, &line, 1, &both, near, near, &kind, FFTW_MEASURE));
  CHECK(near[0] == 10 && near[3] == 2 && far[0] == 20 && far[3] == 4 && last[0] == 20);
}

/* The flags that allow seconds run a full search, unless that would need vast arrays. */
static void searches(void) {
  static fftw_complex arrays[2];
  const fftw_iodim sparse = {8192, 100000, 1};
  CHECK(fftw_plan_guru_dft(1, &sparse, 0, NULL, arrays, arrays + 1, FFTW_FORWARD, FFTW_EXHAUSTIVE));
  CHECK(!strstr(fftw_export_wisdom_to_string(), "cost"));
  CHECK(transforms_impulse(plan_for(8192, FFTW_EXHAUSTIVE), 8192));
  CHECK(strstr(fftw_export_wisdom_to_string(), "strategy = 'dp'"));
}

static void traps(void) {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
  const int traps = fegetexcept();
  fesetround(FE_UPWARD);
  const fftw_plan plan = plan_for(1009 * 4, FFTW_MEASURE);
  CHECK(fegetround() == FE_UPWARD && fegetexcept() == traps);
  fesetenv(FE_DFL_ENV);
  CHECK(transforms_impulse(plan, 1009 * 4));
}

static fftw_plan early;

/* Linked statically, this runs before the library's own constructors. */
__attribute__((constructor(101))) static void plan_early(void) {
  if (!getenv("PLAN_EARLY")) return;
  fftw_destroy_plan(plan_for(1018, FFTW_MEASURE));
  char* const wisdom = fftw_export_wisdom_to_string();
  fftw_cleanup();
  CHECK(fftw_import_wisdom_from_string(wisdom));
  early = plan_for(1018, FFTW_WISDOM_ONLY);
}

__attribute__((destructor(101))) static void plan_late(void) {
  if (early) CHECK(transforms_impulse(early, 1018) && transforms_impulse(plan_for(77, 0), 77));
}

static void constructors(void) { CHECK(early); }

int main(int count, char** words) {
  const struct {
    const char* name;
    void (*run)(void);
  } checks[] = {{"threads", threads},     {"sharing", sharing},
                {"memory", memory},       {"nonsense", nonsense},
                {"traps", traps},         {"searches", searches},
                {"distances", distances}, {"constructors", constructors}};
  for (size_t i = 0; count > 1 && i < sizeof checks / sizeof *checks; ++i) {
    if (strcmp(words[1], checks[i].name) == 0) return checks[i].run(), 0;
  }
  return 2;
}
