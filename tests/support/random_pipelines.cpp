// The formulas that applications build around transforms.
#include <fmt/format.h>

#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "tests/support/random.hpp"

namespace volute::test {

Formula Random::pipeline() {
  draws_run_time_diagonals_ = true;
  const Size n = one_in(2) ? among<Size>({16, 32, 60, 64, 96, 128}) : between(2, 50);
  const Size kind = between(0, 7);
  Formula f = kind < 2    ? filter(n)
              : kind < 4  ? pruned(n)
              : kind == 4 ? constant_matrix(n)
              : kind == 5 ? collapsing(n)
                          : formula();
  if (one_in(3)) f = f * random_diagonal(f.cols(), f.shape().input == Domain::Complex && one_in(2));
  if (one_in(8)) f = one_in(2) ? tensor(f, identity(between(2, 9))) : tensor(identity(3), f);
  if (one_in(8)) f = interleaved(f);
  draws_run_time_diagonals_ = false;
  return one_in(5) ? adjoint(f) : f;
}

Formula Random::random_diagonal(Size n, bool complex) {
  if (!draws_run_time_diagonals_ || one_in(5)) return diagonal(scalars(n, complex));
  if (n > 1 && one_in(8)) {
    const Size k = between(1, n - 1);
    return direct_sum(random_diagonal(k, complex), identity(n - k));
  }
  const auto array = [&](Size size) {
    return NamedDiagonal{fmt::format("{}{}_{}", complex ? 'h' : 'w', size, between(0, 1)),
                         complex ? Domain::Complex : Domain::Real, size};
  };
  if (!one_in(4)) return diagonal(array(n));
  const Size taps = between(1, n);
  const Formula spectrum = complex ? dft(n) : transform(Family::Dct2, n);
  return diagonal(spectrum * pad(n, taps), array(taps));
}

Formula Random::filter(Size n) {
  const auto [back, forth] = among<std::pair<Family, Family>>({{Family::Idft, Family::Dft},
                                                               {Family::Irdft, Family::Rdft},
                                                               {Family::Irdft, Family::Rdft},
                                                               {Family::Dct3, Family::Dct2},
                                                               {Family::Dst3, Family::Dst2},
                                                               {Family::Dht, Family::Dht}});
  const std::vector<Size> extents =
      one_in(4) ? std::vector{between(1, 8), between(1, 10)} : std::vector{n};
  const Formula there = transform(forth, extents), inverse = transform(back, extents);
  const Formula response =
      random_diagonal(there.rows(), there.shape().output == Domain::Complex && !one_in(4));
  return (one_in(3) ? scaled(Scalar(1) / Scalar(n), inverse) : inverse) * response * there;
}

Formula Random::pruned(Size n) {
  Formula f = one_in(2) ? dft(n, one_in(2) ? 1 : -1) : one_in(4) ? filter(n) : named(n);
  const auto few = [&](Size all) {
    return one_in(2) ? divisor_of(all) : between(1, ceil_div(all, between(1, 8)));
  };
  const Size sides = between(1, 3);
  if (sides != 1) f = f * pad(f.cols(), few(f.cols()));
  return sides != 2 ? take(few(f.rows()), f.rows()) * f : f;
}

Formula Random::constant_matrix(Size n) {
  const bool complex = one_in(4);
  if (one_in(5)) return fir(n + 40, scalars(between(1, 40), complex));
  if (one_in(2)) {
    const Formula taps =
        circulant(n, scalars(between(1, std::min<Size>(n, one_in(3) ? 20 : 3)), complex));
    return one_in(2) ? taps : power(taps, between(2, 6));
  }
  const auto listed = [&](Size most, Size sparseness) {
    const Size rows = between(1, most), cols = between(1, most);
    std::vector<Scalar> entries = scalars(rows * cols, complex);
    for (Scalar& entry : entries) {
      if (!one_in(sparseness)) entry = Scalar(0);
    }
    return volute::matrix(rows, cols, entries);
  };
  if (one_in(3)) return listed(70, 20);
  const Formula first = listed(one_in(3) ? 36 : 10, 1);
  return tensor(first, one_in(2) ? identity(between(1, 12)) : listed(5, 1));
}

Formula Random::collapsing(Size n) {
  const Formula there = one_in(2) ? dft(n) : transform(Family::Rdft, n);
  const Formula back = there.is<spl::Dft>() ? dft(n, 1) : transform(Family::Irdft, n);
  if (one_in(4)) return there * back;
  const bool complex = there.is<spl::Dft>();
  const Formula before = square_leaf(n, complex);
  return (one_in(2) ? adjoint(before) : square_leaf(n, complex)) * back * there * before;
}

}  // namespace volute::test
