/* The subroutines for legacy Fortran. Each takes its arguments by address, and gives any result
 * through the first. Fortran 2003 calls the C functions themselves. */

#ifdef __cplusplus
extern "C" {
#endif

/* Some compilers append one underscore to a name, and others two. */
#define VOLUTE_SUBROUTINE(name, parameters, statement) \
  void name##_ parameters { statement; }               \
  void name##__ parameters { statement; }

static fftw_request fftw_by_columns(fftw_request request) {
  request.order = VOLUTE_COLUMN_MAJOR;
  return request;
}

#undef VOLUTE_MANY_PLAN
#define VOLUTE_MANY(In, Out)                                                                  \
  const int *rank, const int *n, const int *howmany, In *in, const int *inembed,              \
      const int *istride, const int *idist, Out *out, const int *onembed, const int *ostride, \
      const int *odist
#define VOLUTE_MANY_PLAN(request)                                  \
  fftw_advanced_plan(fftw_by_columns(request), *rank, n, *howmany, \
                     fftw_spacing_of(inembed, *istride, *idist),   \
                     fftw_spacing_of(onembed, *ostride, *odist))

/* A guru planner keeps the order of its dimensions, but has that of its kinds reversed. */
#undef VOLUTE_GURU_PLAN
#define VOLUTE_GURU_DIMS                                                                \
  const int *rank, const int *n, const int *is, const int *os, const int *howmany_rank, \
      const int *howmany_n, const int *howmany_is, const int *howmany_os
#define VOLUTE_GURU_PLAN(request)                       \
  fftw_guru_plan(request, fftw_lists(*rank, n, is, os), \
                 fftw_lists(*howmany_rank, howmany_n, howmany_is, howmany_os))

static fftw_dims fftw_lists(int rank, const int* n, const int* is, const int* os) {
  const fftw_dims all = {rank, NULL, NULL, n, is, os};
  return all;
}

VOLUTE_SUBROUTINE(dfftw_plan_dft,
                  (fftw_plan * plan, const int* rank, const int* n, fftw_complex* in,
                   fftw_complex* out, const int* sign, const unsigned* flags),
                  *plan = fftw_basic_plan(fftw_by_columns(fftw_dft(in, out, *sign, *flags)), *rank,
                                          n))
VOLUTE_SUBROUTINE(dfftw_plan_dft_1d,
                  (fftw_plan * plan, const int* n0, fftw_complex* in, fftw_complex* out,
                   const int* sign, const unsigned* flags),
                  *plan = fftw_plan_dft_1d(*n0, in, out, *sign, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_dft_2d,
                  (fftw_plan * plan, const int* n0, const int* n1, fftw_complex* in,
                   fftw_complex* out, const int* sign, const unsigned* flags),
                  *plan = fftw_plan_dft_2d(*n1, *n0, in, out, *sign, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_dft_3d,
                  (fftw_plan * plan, const int* n0, const int* n1, const int* n2, fftw_complex* in,
                   fftw_complex* out, const int* sign, const unsigned* flags),
                  *plan = fftw_plan_dft_3d(*n2, *n1, *n0, in, out, *sign, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_many_dft,
                  (fftw_plan * plan, VOLUTE_MANY(fftw_complex, fftw_complex), const int* sign,
                   const unsigned* flags),
                  *plan = VOLUTE_MANY_PLAN(fftw_dft(in, out, *sign, *flags)))
VOLUTE_SUBROUTINE(dfftw_plan_guru_dft,
                  (fftw_plan * plan, VOLUTE_GURU_DIMS, fftw_complex* in, fftw_complex* out,
                   const int* sign, const unsigned* flags),
                  *plan = VOLUTE_GURU_PLAN(fftw_dft(in, out, *sign, *flags)))
VOLUTE_SUBROUTINE(dfftw_execute_dft, (const fftw_plan* plan, fftw_complex* in, fftw_complex* out),
                  fftw_execute_dft(*plan, in, out))

VOLUTE_SUBROUTINE(dfftw_plan_dft_r2c,
                  (fftw_plan * plan, const int* rank, const int* n, fftw_real* in,
                   fftw_complex* out, const unsigned* flags),
                  *plan = fftw_basic_plan(fftw_by_columns(fftw_r2c(in, out, *flags)), *rank, n))
VOLUTE_SUBROUTINE(dfftw_plan_dft_r2c_1d,
                  (fftw_plan * plan, const int* n0, fftw_real* in, fftw_complex* out,
                   const unsigned* flags),
                  *plan = fftw_plan_dft_r2c_1d(*n0, in, out, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_dft_r2c_2d,
                  (fftw_plan * plan, const int* n0, const int* n1, fftw_real* in, fftw_complex* out,
                   const unsigned* flags),
                  *plan = fftw_plan_dft_r2c_2d(*n1, *n0, in, out, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_dft_r2c_3d,
                  (fftw_plan * plan, const int* n0, const int* n1, const int* n2, fftw_real* in,
                   fftw_complex* out, const unsigned* flags),
                  *plan = fftw_plan_dft_r2c_3d(*n2, *n1, *n0, in, out, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_many_dft_r2c,
                  (fftw_plan * plan, VOLUTE_MANY(fftw_real, fftw_complex), const unsigned* flags),
                  *plan = VOLUTE_MANY_PLAN(fftw_r2c(in, out, *flags)))
VOLUTE_SUBROUTINE(dfftw_plan_guru_dft_r2c,
                  (fftw_plan * plan, VOLUTE_GURU_DIMS, fftw_real* in, fftw_complex* out,
                   const unsigned* flags),
                  *plan = VOLUTE_GURU_PLAN(fftw_r2c(in, out, *flags)))
VOLUTE_SUBROUTINE(dfftw_execute_dft_r2c, (const fftw_plan* plan, fftw_real* in, fftw_complex* out),
                  fftw_execute_dft_r2c(*plan, in, out))

VOLUTE_SUBROUTINE(dfftw_plan_dft_c2r,
                  (fftw_plan * plan, const int* rank, const int* n, fftw_complex* in,
                   fftw_real* out, const unsigned* flags),
                  *plan = fftw_basic_plan(fftw_by_columns(fftw_c2r(in, out, *flags)), *rank, n))
VOLUTE_SUBROUTINE(dfftw_plan_dft_c2r_1d,
                  (fftw_plan * plan, const int* n0, fftw_complex* in, fftw_real* out,
                   const unsigned* flags),
                  *plan = fftw_plan_dft_c2r_1d(*n0, in, out, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_dft_c2r_2d,
                  (fftw_plan * plan, const int* n0, const int* n1, fftw_complex* in, fftw_real* out,
                   const unsigned* flags),
                  *plan = fftw_plan_dft_c2r_2d(*n1, *n0, in, out, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_dft_c2r_3d,
                  (fftw_plan * plan, const int* n0, const int* n1, const int* n2, fftw_complex* in,
                   fftw_real* out, const unsigned* flags),
                  *plan = fftw_plan_dft_c2r_3d(*n2, *n1, *n0, in, out, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_many_dft_c2r,
                  (fftw_plan * plan, VOLUTE_MANY(fftw_complex, fftw_real), const unsigned* flags),
                  *plan = VOLUTE_MANY_PLAN(fftw_c2r(in, out, *flags)))
VOLUTE_SUBROUTINE(dfftw_plan_guru_dft_c2r,
                  (fftw_plan * plan, VOLUTE_GURU_DIMS, fftw_complex* in, fftw_real* out,
                   const unsigned* flags),
                  *plan = VOLUTE_GURU_PLAN(fftw_c2r(in, out, *flags)))
VOLUTE_SUBROUTINE(dfftw_execute_dft_c2r, (const fftw_plan* plan, fftw_complex* in, fftw_real* out),
                  fftw_execute_dft_c2r(*plan, in, out))

VOLUTE_SUBROUTINE(dfftw_plan_r2r,
                  (fftw_plan * plan, const int* rank, const int* n, fftw_real* in, fftw_real* out,
                   const fftw_r2r_kind* kind, const unsigned* flags),
                  *plan = fftw_basic_plan(fftw_by_columns(fftw_r2r(in, out, kind, *flags)), *rank,
                                          n))
VOLUTE_SUBROUTINE(dfftw_plan_r2r_1d,
                  (fftw_plan * plan, const int* n0, fftw_real* in, fftw_real* out,
                   const fftw_r2r_kind* kind0, const unsigned* flags),
                  *plan = fftw_plan_r2r_1d(*n0, in, out, *kind0, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_r2r_2d,
                  (fftw_plan * plan, const int* n0, const int* n1, fftw_real* in, fftw_real* out,
                   const fftw_r2r_kind* kind0, const fftw_r2r_kind* kind1, const unsigned* flags),
                  *plan = fftw_plan_r2r_2d(*n1, *n0, in, out, *kind1, *kind0, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_r2r_3d,
                  (fftw_plan * plan, const int* n0, const int* n1, const int* n2, fftw_real* in,
                   fftw_real* out, const fftw_r2r_kind* kind0, const fftw_r2r_kind* kind1,
                   const fftw_r2r_kind* kind2, const unsigned* flags),
                  *plan = fftw_plan_r2r_3d(*n2, *n1, *n0, in, out, *kind2, *kind1, *kind0, *flags))
VOLUTE_SUBROUTINE(dfftw_plan_many_r2r,
                  (fftw_plan * plan, VOLUTE_MANY(fftw_real, fftw_real), const fftw_r2r_kind* kind,
                   const unsigned* flags),
                  *plan = VOLUTE_MANY_PLAN(fftw_r2r(in, out, kind, *flags)))
VOLUTE_SUBROUTINE(dfftw_plan_guru_r2r,
                  (fftw_plan * plan, VOLUTE_GURU_DIMS, fftw_real* in, fftw_real* out,
                   const fftw_r2r_kind* kind, const unsigned* flags),
                  *plan = VOLUTE_GURU_PLAN(fftw_by_columns(fftw_r2r(in, out, kind, *flags))))
VOLUTE_SUBROUTINE(dfftw_execute_r2r, (const fftw_plan* plan, fftw_real* in, fftw_real* out),
                  fftw_execute_r2r(*plan, in, out))

VOLUTE_SUBROUTINE(dfftw_plan_guru_split_dft,
                  (fftw_plan * plan, VOLUTE_GURU_DIMS, fftw_real* ri, fftw_real* ii, fftw_real* ro,
                   fftw_real* io, const unsigned* flags),
                  *plan = VOLUTE_GURU_PLAN(fftw_split_dft(ri, ii, ro, io, *flags)))
VOLUTE_SUBROUTINE(dfftw_execute_split_dft,
                  (const fftw_plan* plan, fftw_real* ri, fftw_real* ii, fftw_real* ro,
                   fftw_real* io),
                  fftw_execute_split_dft(*plan, ri, ii, ro, io))

VOLUTE_SUBROUTINE(dfftw_plan_guru_split_dft_r2c,
                  (fftw_plan * plan, VOLUTE_GURU_DIMS, fftw_real* in, fftw_real* ro, fftw_real* io,
                   const unsigned* flags),
                  *plan = VOLUTE_GURU_PLAN(fftw_split_r2c(in, ro, io, *flags)))
VOLUTE_SUBROUTINE(dfftw_execute_split_dft_r2c,
                  (const fftw_plan* plan, fftw_real* in, fftw_real* ro, fftw_real* io),
                  fftw_execute_split_dft_r2c(*plan, in, ro, io))

VOLUTE_SUBROUTINE(dfftw_plan_guru_split_dft_c2r,
                  (fftw_plan * plan, VOLUTE_GURU_DIMS, fftw_real* ri, fftw_real* ii, fftw_real* out,
                   const unsigned* flags),
                  *plan = VOLUTE_GURU_PLAN(fftw_split_c2r(ri, ii, out, *flags)))
VOLUTE_SUBROUTINE(dfftw_execute_split_dft_c2r,
                  (const fftw_plan* plan, fftw_real* ri, fftw_real* ii, fftw_real* out),
                  fftw_execute_split_dft_c2r(*plan, ri, ii, out))

VOLUTE_SUBROUTINE(dfftw_execute, (const fftw_plan* plan), fftw_execute(*plan))
VOLUTE_SUBROUTINE(dfftw_copy_plan, (fftw_plan * copy, const fftw_plan* plan),
                  *copy = fftw_copy_plan(*plan))
VOLUTE_SUBROUTINE(dfftw_destroy_plan, (const fftw_plan* plan), fftw_destroy_plan(*plan))
VOLUTE_SUBROUTINE(dfftw_print_plan, (const fftw_plan* plan), fftw_print_plan(*plan); fflush(stdout))
VOLUTE_SUBROUTINE(dfftw_flops, (const fftw_plan* plan, double* add, double* mul, double* fused),
                  fftw_flops(*plan, add, mul, fused))
VOLUTE_SUBROUTINE(dfftw_cost, (double* cost, const fftw_plan* plan), *cost = fftw_cost(*plan))
VOLUTE_SUBROUTINE(dfftw_estimate_cost, (double* cost, const fftw_plan* plan),
                  *cost = fftw_estimate_cost(*plan))

VOLUTE_SUBROUTINE(dfftw_cleanup, (void), fftw_cleanup())
VOLUTE_SUBROUTINE(dfftw_set_timelimit, (const double* seconds), fftw_set_timelimit(*seconds))
VOLUTE_SUBROUTINE(dfftw_init_threads, (int* success), *success = fftw_init_threads())
VOLUTE_SUBROUTINE(dfftw_cleanup_threads, (void), fftw_cleanup_threads())
VOLUTE_SUBROUTINE(dfftw_plan_with_nthreads, (const int* threads), fftw_plan_with_nthreads(*threads))
VOLUTE_SUBROUTINE(dfftw_planner_nthreads, (int* threads), *threads = fftw_planner_nthreads())

/* A subroutine of the program's that takes or gives a character of wisdom, and its argument. */
typedef struct {
  void (*put)(char*, void*);
  void (*next)(int*, void*);
  void* data;
} fftw_channel;

static void fftw_put_character(char character, void* channel) {
  ((fftw_channel*)channel)->put(&character, ((fftw_channel*)channel)->data);
}

static int fftw_next_character(void* channel) {
  int character = EOF;
  ((fftw_channel*)channel)->next(&character, ((fftw_channel*)channel)->data);
  return character < 0 ? EOF : character;
}

static void fftw_export_through(void (*put)(char*, void*), void* data) {
  fftw_channel channel = {put, NULL, data};
  fftw_export_wisdom(fftw_put_character, &channel);
}

static int fftw_import_through(void (*next)(int*, void*), void* data) {
  fftw_channel channel = {NULL, next, data};
  return fftw_import_wisdom(fftw_next_character, &channel);
}

VOLUTE_SUBROUTINE(dfftw_export_wisdom, (void (*put)(char*, void*), void* data),
                  fftw_export_through(put, data))
VOLUTE_SUBROUTINE(dfftw_import_wisdom, (int* success, void (*next)(int*, void*), void* data),
                  *success = fftw_import_through(next, data))
VOLUTE_SUBROUTINE(dfftw_import_system_wisdom, (int* success),
                  *success = fftw_import_system_wisdom())
VOLUTE_SUBROUTINE(dfftw_forget_wisdom, (void), fftw_forget_wisdom())

#ifdef __cplusplus
}
#endif
