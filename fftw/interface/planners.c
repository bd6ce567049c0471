/* The planners. FFTW's manual explains their arguments. */

static fftw_dims fftw_narrow(int rank, const fftw_iodim* dims) {
  const fftw_dims all = {rank, dims, NULL, NULL, NULL, NULL};
  return all;
}

static fftw_dims fftw_wide(int rank, const fftw_iodim64* dims) {
  const fftw_dims all = {rank, NULL, dims, NULL, NULL, NULL};
  return all;
}

fftw_plan fftw_plan_dft(int rank, const int* n, fftw_complex* in, fftw_complex* out, int sign,
                        unsigned flags) {
  return fftw_basic_plan(fftw_dft(in, out, sign, flags), rank, n);
}

fftw_plan fftw_plan_dft_1d(int n0, fftw_complex* in, fftw_complex* out, int sign, unsigned flags) {
  const int n[] = {n0};
  return fftw_basic_plan(fftw_dft(in, out, sign, flags), 1, n);
}

fftw_plan fftw_plan_dft_2d(int n0, int n1, fftw_complex* in, fftw_complex* out, int sign,
                           unsigned flags) {
  const int n[] = {n0, n1};
  return fftw_basic_plan(fftw_dft(in, out, sign, flags), 2, n);
}

fftw_plan fftw_plan_dft_3d(int n0, int n1, int n2, fftw_complex* in, fftw_complex* out, int sign,
                           unsigned flags) {
  const int n[] = {n0, n1, n2};
  return fftw_basic_plan(fftw_dft(in, out, sign, flags), 3, n);
}

fftw_plan fftw_plan_many_dft(int rank, const int* n, int howmany, fftw_complex* in,
                             const int* inembed, int istride, int idist, fftw_complex* out,
                             const int* onembed, int ostride, int odist, int sign, unsigned flags) {
  return fftw_advanced_plan(fftw_dft(in, out, sign, flags), rank, n, howmany,
                            fftw_spacing_of(inembed, istride, idist),
                            fftw_spacing_of(onembed, ostride, odist));
}

fftw_plan fftw_plan_guru_dft(int rank, const fftw_iodim* dims, int howmany_rank,
                             const fftw_iodim* howmany_dims, fftw_complex* in, fftw_complex* out,
                             int sign, unsigned flags) {
  return fftw_guru_plan(fftw_dft(in, out, sign, flags), fftw_narrow(rank, dims),
                        fftw_narrow(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_guru64_dft(int rank, const fftw_iodim64* dims, int howmany_rank,
                               const fftw_iodim64* howmany_dims, fftw_complex* in,
                               fftw_complex* out, int sign, unsigned flags) {
  return fftw_guru_plan(fftw_dft(in, out, sign, flags), fftw_wide(rank, dims),
                        fftw_wide(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_dft_r2c(int rank, const int* n, fftw_real* in, fftw_complex* out,
                            unsigned flags) {
  return fftw_basic_plan(fftw_r2c(in, out, flags), rank, n);
}

fftw_plan fftw_plan_dft_r2c_1d(int n0, fftw_real* in, fftw_complex* out, unsigned flags) {
  const int n[] = {n0};
  return fftw_basic_plan(fftw_r2c(in, out, flags), 1, n);
}

fftw_plan fftw_plan_dft_r2c_2d(int n0, int n1, fftw_real* in, fftw_complex* out, unsigned flags) {
  const int n[] = {n0, n1};
  return fftw_basic_plan(fftw_r2c(in, out, flags), 2, n);
}

fftw_plan fftw_plan_dft_r2c_3d(int n0, int n1, int n2, fftw_real* in, fftw_complex* out,
                               unsigned flags) {
  const int n[] = {n0, n1, n2};
  return fftw_basic_plan(fftw_r2c(in, out, flags), 3, n);
}

fftw_plan fftw_plan_many_dft_r2c(int rank, const int* n, int howmany, fftw_real* in,
                                 const int* inembed, int istride, int idist, fftw_complex* out,
                                 const int* onembed, int ostride, int odist, unsigned flags) {
  return fftw_advanced_plan(fftw_r2c(in, out, flags), rank, n, howmany,
                            fftw_spacing_of(inembed, istride, idist),
                            fftw_spacing_of(onembed, ostride, odist));
}

fftw_plan fftw_plan_guru_dft_r2c(int rank, const fftw_iodim* dims, int howmany_rank,
                                 const fftw_iodim* howmany_dims, fftw_real* in, fftw_complex* out,
                                 unsigned flags) {
  return fftw_guru_plan(fftw_r2c(in, out, flags), fftw_narrow(rank, dims),
                        fftw_narrow(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_guru64_dft_r2c(int rank, const fftw_iodim64* dims, int howmany_rank,
                                   const fftw_iodim64* howmany_dims, fftw_real* in,
                                   fftw_complex* out, unsigned flags) {
  return fftw_guru_plan(fftw_r2c(in, out, flags), fftw_wide(rank, dims),
                        fftw_wide(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_dft_c2r(int rank, const int* n, fftw_complex* in, fftw_real* out,
                            unsigned flags) {
  return fftw_basic_plan(fftw_c2r(in, out, flags), rank, n);
}

fftw_plan fftw_plan_dft_c2r_1d(int n0, fftw_complex* in, fftw_real* out, unsigned flags) {
  const int n[] = {n0};
  return fftw_basic_plan(fftw_c2r(in, out, flags), 1, n);
}

fftw_plan fftw_plan_dft_c2r_2d(int n0, int n1, fftw_complex* in, fftw_real* out, unsigned flags) {
  const int n[] = {n0, n1};
  return fftw_basic_plan(fftw_c2r(in, out, flags), 2, n);
}

fftw_plan fftw_plan_dft_c2r_3d(int n0, int n1, int n2, fftw_complex* in, fftw_real* out,
                               unsigned flags) {
  const int n[] = {n0, n1, n2};
  return fftw_basic_plan(fftw_c2r(in, out, flags), 3, n);
}

fftw_plan fftw_plan_many_dft_c2r(int rank, const int* n, int howmany, fftw_complex* in,
                                 const int* inembed, int istride, int idist, fftw_real* out,
                                 const int* onembed, int ostride, int odist, unsigned flags) {
  return fftw_advanced_plan(fftw_c2r(in, out, flags), rank, n, howmany,
                            fftw_spacing_of(inembed, istride, idist),
                            fftw_spacing_of(onembed, ostride, odist));
}

fftw_plan fftw_plan_guru_dft_c2r(int rank, const fftw_iodim* dims, int howmany_rank,
                                 const fftw_iodim* howmany_dims, fftw_complex* in, fftw_real* out,
                                 unsigned flags) {
  return fftw_guru_plan(fftw_c2r(in, out, flags), fftw_narrow(rank, dims),
                        fftw_narrow(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_guru64_dft_c2r(int rank, const fftw_iodim64* dims, int howmany_rank,
                                   const fftw_iodim64* howmany_dims, fftw_complex* in,
                                   fftw_real* out, unsigned flags) {
  return fftw_guru_plan(fftw_c2r(in, out, flags), fftw_wide(rank, dims),
                        fftw_wide(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_r2r(int rank, const int* n, fftw_real* in, fftw_real* out,
                        const fftw_r2r_kind* kind, unsigned flags) {
  return fftw_basic_plan(fftw_r2r(in, out, kind, flags), rank, n);
}

fftw_plan fftw_plan_r2r_1d(int n0, fftw_real* in, fftw_real* out, fftw_r2r_kind kind0,
                           unsigned flags) {
  const int n[] = {n0};
  const fftw_r2r_kind kind[] = {kind0};
  return fftw_basic_plan(fftw_r2r(in, out, kind, flags), 1, n);
}

fftw_plan fftw_plan_r2r_2d(int n0, int n1, fftw_real* in, fftw_real* out, fftw_r2r_kind kind0,
                           fftw_r2r_kind kind1, unsigned flags) {
  const int n[] = {n0, n1};
  const fftw_r2r_kind kind[] = {kind0, kind1};
  return fftw_basic_plan(fftw_r2r(in, out, kind, flags), 2, n);
}

fftw_plan fftw_plan_r2r_3d(int n0, int n1, int n2, fftw_real* in, fftw_real* out,
                           fftw_r2r_kind kind0, fftw_r2r_kind kind1, fftw_r2r_kind kind2,
                           unsigned flags) {
  const int n[] = {n0, n1, n2};
  const fftw_r2r_kind kind[] = {kind0, kind1, kind2};
  return fftw_basic_plan(fftw_r2r(in, out, kind, flags), 3, n);
}

fftw_plan fftw_plan_many_r2r(int rank, const int* n, int howmany, fftw_real* in, const int* inembed,
                             int istride, int idist, fftw_real* out, const int* onembed,
                             int ostride, int odist, const fftw_r2r_kind* kind, unsigned flags) {
  return fftw_advanced_plan(fftw_r2r(in, out, kind, flags), rank, n, howmany,
                            fftw_spacing_of(inembed, istride, idist),
                            fftw_spacing_of(onembed, ostride, odist));
}

fftw_plan fftw_plan_guru_r2r(int rank, const fftw_iodim* dims, int howmany_rank,
                             const fftw_iodim* howmany_dims, fftw_real* in, fftw_real* out,
                             const fftw_r2r_kind* kind, unsigned flags) {
  return fftw_guru_plan(fftw_r2r(in, out, kind, flags), fftw_narrow(rank, dims),
                        fftw_narrow(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_guru64_r2r(int rank, const fftw_iodim64* dims, int howmany_rank,
                               const fftw_iodim64* howmany_dims, fftw_real* in, fftw_real* out,
                               const fftw_r2r_kind* kind, unsigned flags) {
  return fftw_guru_plan(fftw_r2r(in, out, kind, flags), fftw_wide(rank, dims),
                        fftw_wide(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_guru_split_dft(int rank, const fftw_iodim* dims, int howmany_rank,
                                   const fftw_iodim* howmany_dims, fftw_real* ri, fftw_real* ii,
                                   fftw_real* ro, fftw_real* io, unsigned flags) {
  return fftw_guru_plan(fftw_split_dft(ri, ii, ro, io, flags), fftw_narrow(rank, dims),
                        fftw_narrow(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_guru64_split_dft(int rank, const fftw_iodim64* dims, int howmany_rank,
                                     const fftw_iodim64* howmany_dims, fftw_real* ri, fftw_real* ii,
                                     fftw_real* ro, fftw_real* io, unsigned flags) {
  return fftw_guru_plan(fftw_split_dft(ri, ii, ro, io, flags), fftw_wide(rank, dims),
                        fftw_wide(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_guru_split_dft_r2c(int rank, const fftw_iodim* dims, int howmany_rank,
                                       const fftw_iodim* howmany_dims, fftw_real* in, fftw_real* ro,
                                       fftw_real* io, unsigned flags) {
  return fftw_guru_plan(fftw_split_r2c(in, ro, io, flags), fftw_narrow(rank, dims),
                        fftw_narrow(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_guru64_split_dft_r2c(int rank, const fftw_iodim64* dims, int howmany_rank,
                                         const fftw_iodim64* howmany_dims, fftw_real* in,
                                         fftw_real* ro, fftw_real* io, unsigned flags) {
  return fftw_guru_plan(fftw_split_r2c(in, ro, io, flags), fftw_wide(rank, dims),
                        fftw_wide(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_guru_split_dft_c2r(int rank, const fftw_iodim* dims, int howmany_rank,
                                       const fftw_iodim* howmany_dims, fftw_real* ri, fftw_real* ii,
                                       fftw_real* out, unsigned flags) {
  return fftw_guru_plan(fftw_split_c2r(ri, ii, out, flags), fftw_narrow(rank, dims),
                        fftw_narrow(howmany_rank, howmany_dims));
}

fftw_plan fftw_plan_guru64_split_dft_c2r(int rank, const fftw_iodim64* dims, int howmany_rank,
                                         const fftw_iodim64* howmany_dims, fftw_real* ri,
                                         fftw_real* ii, fftw_real* out, unsigned flags) {
  return fftw_guru_plan(fftw_split_c2r(ri, ii, out, flags), fftw_wide(rank, dims),
                        fftw_wide(howmany_rank, howmany_dims));
}
