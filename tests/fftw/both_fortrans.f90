! Calls FFTW's legacy interface and its Fortran 2003 one, and prints the results.
module letters
  implicit none
  character(len=100000) :: text
  integer :: written = 0, taken = 0
contains
  subroutine put(letter, unused)
    character :: letter
    integer :: unused
    written = written + 1 + 0 * unused
    text(written:written) = letter
  end subroutine

  subroutine take(letter, unused)
    integer :: letter, unused
    taken = taken + 1 + 0 * unused
    letter = merge(ichar(text(taken:taken)), -1, taken <= written)
  end subroutine
end module

subroutine legacy(x, z)
  use letters
  implicit none
  include 'fftw3.f'
  double precision :: x(6, 5, 4), y(6, 5, 4), w(6, 5, 4), v(6, 5, 4)
  double complex :: z(6, 5, 4), u(6, 5, 4), bins(4, 5, 4)
  real :: single(120), halfcomplex(120)
  integer(8) :: plan
  integer :: success, threads

  call dfftw_init_threads(success)
  call dfftw_plan_with_nthreads(1)
  call dfftw_planner_nthreads(threads)
  print *, success, threads

  u = 0
  call dfftw_plan_dft_2d(plan, 6, 20, z, u, FFTW_BACKWARD, FFTW_ESTIMATE)
  call dfftw_execute_dft(plan, z, u)
  call dfftw_destroy_plan(plan)
  print *, real(u), aimag(u)
  call dfftw_plan_many_dft(plan, 2, [4, 3], 4, z, [6, 5], 1, 30, u, [4, 3], 2, 24, FFTW_FORWARD, FFTW_ESTIMATE)
  call dfftw_execute_dft(plan, z, u)
  print *, real(u), aimag(u)

  call dfftw_plan_dft_r2c(plan, 3, [6, 5, 4], x, bins, FFTW_ESTIMATE)
  call dfftw_execute_dft_r2c(plan, x, bins)
  print *, real(bins), aimag(bins)
  call dfftw_plan_dft_c2r_3d(plan, 6, 5, 4, bins, y, FFTW_ESTIMATE)
  call dfftw_execute_dft_c2r(plan, bins, y)
  print *, y

  call dfftw_plan_r2r(plan, 3, [6, 5, 4], x, y, [FFTW_REDFT10, FFTW_R2HC, FFTW_RODFT00], FFTW_ESTIMATE)
  call dfftw_execute_r2r(plan, x, y)
  print *, y
  call dfftw_plan_r2r_2d(plan, 6, 20, x, y, FFTW_DHT, FFTW_REDFT11, FFTW_ESTIMATE)
  call dfftw_execute_r2r(plan, x, y)
  print *, y
  call dfftw_plan_guru_r2r(plan, 2, [6, 4], [1, 30], [1, 30], 1, [5], [6], [6], x, y, &
                           [FFTW_REDFT01, FFTW_HC2R], FFTW_ESTIMATE)
  call dfftw_execute_r2r(plan, x, y)
  print *, y
  call dfftw_plan_guru_split_dft(plan, 1, [5], [6], [6], 2, [6, 4], [1, 30], [1, 30], x, y, w, v, FFTW_ESTIMATE)
  call dfftw_execute_split_dft(plan, x, y, w, v)
  print *, w, v

  single = real(reshape(x, [120]))
  call sfftw_plan_r2r_1d(plan, 120, single, halfcomplex, FFTW_R2HC, FFTW_ESTIMATE)
  call sfftw_execute_r2r(plan, single, halfcomplex)
  print *, halfcomplex / 1e9

  call dfftw_export_wisdom(put, 0)
  call dfftw_forget_wisdom()
  call dfftw_import_wisdom(success, take, 0)
  print *, success
end subroutine

program both_fortrans
  use, intrinsic :: iso_c_binding
  implicit none
  include 'fftw3.f03'
  real(c_double) :: x(6, 5, 4)
  complex(c_double_complex) :: z(6, 5, 4), u(6, 5, 4)
  type(c_ptr) :: plan
  integer :: i

  x = reshape([(sin(dble(i * i)), i = 1, 120)], shape(x))
  z = cmplx(x, cos(3 * x), c_double)
  plan = fftw_plan_dft_3d(4, 5, 6, z, u, FFTW_FORWARD, FFTW_ESTIMATE)
  call fftw_execute_dft(plan, z, u)
  call fftw_destroy_plan(plan)
  print *, real(u), aimag(u)
  plan = fftw_plan_guru_dft(1, [fftw_iodim(4, 30, 1)], 1, [fftw_iodim(30, 1, 4)], z, u, FFTW_BACKWARD, FFTW_ESTIMATE)
  call fftw_execute_dft(plan, z, u)
  print *, real(u), aimag(u)
  call legacy(x, z)
end program
