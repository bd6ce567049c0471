typedef struct fftw_plan_s* fftw_plan;
typedef int (*fftw_read_char_func)(void*);
typedef void (*fftw_write_char_func)(char, void*);

/* A planner gives NULL if it has no plan. It never touches the arrays. */
fftw_plan fftw_plan_dft(int rank, const int* n, fftw_complex* in, fftw_complex* out, int sign,
                        unsigned flags);
fftw_plan fftw_plan_dft_1d(int n0, fftw_complex* in, fftw_complex* out, int sign, unsigned flags);
fftw_plan fftw_plan_dft_2d(int n0, int n1, fftw_complex* in, fftw_complex* out, int sign,
                           unsigned flags);
fftw_plan fftw_plan_dft_3d(int n0, int n1, int n2, fftw_complex* in, fftw_complex* out, int sign,
                           unsigned flags);
fftw_plan fftw_plan_many_dft(int rank, const int* n, int howmany, fftw_complex* in,
                             const int* inembed, int istride, int idist, fftw_complex* out,
                             const int* onembed, int ostride, int odist, int sign, unsigned flags);
fftw_plan fftw_plan_guru_dft(int rank, const fftw_iodim* dims, int howmany_rank,
                             const fftw_iodim* howmany_dims, fftw_complex* in, fftw_complex* out,
                             int sign, unsigned flags);
fftw_plan fftw_plan_guru64_dft(int rank, const fftw_iodim64* dims, int howmany_rank,
                               const fftw_iodim64* howmany_dims, fftw_complex* in,
                               fftw_complex* out, int sign, unsigned flags);
void fftw_execute_dft(const fftw_plan plan, fftw_complex* in, fftw_complex* out);

fftw_plan fftw_plan_dft_r2c(int rank, const int* n, fftw_real* in, fftw_complex* out,
                            unsigned flags);
fftw_plan fftw_plan_dft_r2c_1d(int n0, fftw_real* in, fftw_complex* out, unsigned flags);
fftw_plan fftw_plan_dft_r2c_2d(int n0, int n1, fftw_real* in, fftw_complex* out, unsigned flags);
fftw_plan fftw_plan_dft_r2c_3d(int n0, int n1, int n2, fftw_real* in, fftw_complex* out,
                               unsigned flags);
fftw_plan fftw_plan_many_dft_r2c(int rank, const int* n, int howmany, fftw_real* in,
                                 const int* inembed, int istride, int idist, fftw_complex* out,
                                 const int* onembed, int ostride, int odist, unsigned flags);
fftw_plan fftw_plan_guru_dft_r2c(int rank, const fftw_iodim* dims, int howmany_rank,
                                 const fftw_iodim* howmany_dims, fftw_real* in, fftw_complex* out,
                                 unsigned flags);
fftw_plan fftw_plan_guru64_dft_r2c(int rank, const fftw_iodim64* dims, int howmany_rank,
                                   const fftw_iodim64* howmany_dims, fftw_real* in,
                                   fftw_complex* out, unsigned flags);
void fftw_execute_dft_r2c(const fftw_plan plan, fftw_real* in, fftw_complex* out);

fftw_plan fftw_plan_dft_c2r(int rank, const int* n, fftw_complex* in, fftw_real* out,
                            unsigned flags);
fftw_plan fftw_plan_dft_c2r_1d(int n0, fftw_complex* in, fftw_real* out, unsigned flags);
fftw_plan fftw_plan_dft_c2r_2d(int n0, int n1, fftw_complex* in, fftw_real* out, unsigned flags);
fftw_plan fftw_plan_dft_c2r_3d(int n0, int n1, int n2, fftw_complex* in, fftw_real* out,
                               unsigned flags);
fftw_plan fftw_plan_many_dft_c2r(int rank, const int* n, int howmany, fftw_complex* in,
                                 const int* inembed, int istride, int idist, fftw_real* out,
                                 const int* onembed, int ostride, int odist, unsigned flags);
fftw_plan fftw_plan_guru_dft_c2r(int rank, const fftw_iodim* dims, int howmany_rank,
                                 const fftw_iodim* howmany_dims, fftw_complex* in, fftw_real* out,
                                 unsigned flags);
fftw_plan fftw_plan_guru64_dft_c2r(int rank, const fftw_iodim64* dims, int howmany_rank,
                                   const fftw_iodim64* howmany_dims, fftw_complex* in,
                                   fftw_real* out, unsigned flags);
void fftw_execute_dft_c2r(const fftw_plan plan, fftw_complex* in, fftw_real* out);

fftw_plan fftw_plan_r2r(int rank, const int* n, fftw_real* in, fftw_real* out,
                        const fftw_r2r_kind* kind, unsigned flags);
fftw_plan fftw_plan_r2r_1d(int n0, fftw_real* in, fftw_real* out, fftw_r2r_kind kind0,
                           unsigned flags);
fftw_plan fftw_plan_r2r_2d(int n0, int n1, fftw_real* in, fftw_real* out, fftw_r2r_kind kind0,
                           fftw_r2r_kind kind1, unsigned flags);
fftw_plan fftw_plan_r2r_3d(int n0, int n1, int n2, fftw_real* in, fftw_real* out,
                           fftw_r2r_kind kind0, fftw_r2r_kind kind1, fftw_r2r_kind kind2,
                           unsigned flags);
fftw_plan fftw_plan_many_r2r(int rank, const int* n, int howmany, fftw_real* in, const int* inembed,
                             int istride, int idist, fftw_real* out, const int* onembed,
                             int ostride, int odist, const fftw_r2r_kind* kind, unsigned flags);
fftw_plan fftw_plan_guru_r2r(int rank, const fftw_iodim* dims, int howmany_rank,
                             const fftw_iodim* howmany_dims, fftw_real* in, fftw_real* out,
                             const fftw_r2r_kind* kind, unsigned flags);
fftw_plan fftw_plan_guru64_r2r(int rank, const fftw_iodim64* dims, int howmany_rank,
                               const fftw_iodim64* howmany_dims, fftw_real* in, fftw_real* out,
                               const fftw_r2r_kind* kind, unsigned flags);
void fftw_execute_r2r(const fftw_plan plan, fftw_real* in, fftw_real* out);

fftw_plan fftw_plan_guru_split_dft(int rank, const fftw_iodim* dims, int howmany_rank,
                                   const fftw_iodim* howmany_dims, fftw_real* ri, fftw_real* ii,
                                   fftw_real* ro, fftw_real* io, unsigned flags);
fftw_plan fftw_plan_guru64_split_dft(int rank, const fftw_iodim64* dims, int howmany_rank,
                                     const fftw_iodim64* howmany_dims, fftw_real* ri, fftw_real* ii,
                                     fftw_real* ro, fftw_real* io, unsigned flags);
void fftw_execute_split_dft(const fftw_plan plan, fftw_real* ri, fftw_real* ii, fftw_real* ro,
                            fftw_real* io);

fftw_plan fftw_plan_guru_split_dft_r2c(int rank, const fftw_iodim* dims, int howmany_rank,
                                       const fftw_iodim* howmany_dims, fftw_real* in, fftw_real* ro,
                                       fftw_real* io, unsigned flags);
fftw_plan fftw_plan_guru64_split_dft_r2c(int rank, const fftw_iodim64* dims, int howmany_rank,
                                         const fftw_iodim64* howmany_dims, fftw_real* in,
                                         fftw_real* ro, fftw_real* io, unsigned flags);
void fftw_execute_split_dft_r2c(const fftw_plan plan, fftw_real* in, fftw_real* ro, fftw_real* io);

fftw_plan fftw_plan_guru_split_dft_c2r(int rank, const fftw_iodim* dims, int howmany_rank,
                                       const fftw_iodim* howmany_dims, fftw_real* ri, fftw_real* ii,
                                       fftw_real* out, unsigned flags);
fftw_plan fftw_plan_guru64_split_dft_c2r(int rank, const fftw_iodim64* dims, int howmany_rank,
                                         const fftw_iodim64* howmany_dims, fftw_real* ri,
                                         fftw_real* ii, fftw_real* out, unsigned flags);
void fftw_execute_split_dft_c2r(const fftw_plan plan, fftw_real* ri, fftw_real* ii, fftw_real* out);

/* Any number of threads may execute one plan at once, on arrays of their own. */
void fftw_execute(const fftw_plan plan);
fftw_plan fftw_copy_plan(fftw_plan plan);
void fftw_destroy_plan(fftw_plan plan);

extern const char fftw_version[], fftw_cc[], fftw_codelet_optim[];

/* Memory. */
void* fftw_malloc(size_t bytes);
void fftw_free(void* memory);
fftw_real* fftw_alloc_real(size_t n);
fftw_complex* fftw_alloc_complex(size_t n);
int fftw_alignment_of(fftw_real* memory);

/* What a plan is. */
char* fftw_sprint_plan(const fftw_plan plan);
void fftw_fprint_plan(const fftw_plan plan, FILE* file);
void fftw_print_plan(const fftw_plan plan);
double fftw_estimate_cost(const fftw_plan plan);
double fftw_cost(const fftw_plan plan);
void fftw_flops(const fftw_plan plan, double* add, double* mul, double* fused);

/* The settings of the planner. */
void fftw_cleanup(void);
void fftw_set_timelimit(double seconds);
int fftw_init_threads(void);
void fftw_cleanup_threads(void);
void fftw_plan_with_nthreads(int threads);
int fftw_planner_nthreads(void);
void fftw_make_planner_thread_safe(void);
void fftw_threads_set_callback(void (*loop)(void* (*)(char*), char*, size_t, int, void*),
                               void* data);

/* Wisdom. */
void fftw_forget_wisdom(void);
int fftw_import_system_wisdom(void);
int fftw_import_wisdom_from_filename(const char* name);
int fftw_import_wisdom_from_file(FILE* file);
int fftw_import_wisdom_from_string(const char* text);
int fftw_import_wisdom(int (*next)(void*), void* data);
int fftw_export_wisdom_to_filename(const char* name);
void fftw_export_wisdom_to_file(FILE* file);
char* fftw_export_wisdom_to_string(void);
void fftw_export_wisdom(void (*put)(char, void*), void* data);
