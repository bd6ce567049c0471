#include "formula/number/complex.hpp"

#include <array>
#include <numeric>
#include <utility>

namespace volute {
namespace {

constexpr int taylor_terms = 13;

/// 1, 1, -1/2!, -1/3!, 1/4!, …
constexpr auto taylor_coefficients = [] {
  std::array<DoubleDouble, std::size_t{2} * taylor_terms> all{{{1}}};
  for (int k = 1; k < 2 * taylor_terms; ++k)
    all.at(k) = all.at(k - 1) / DoubleDouble{static_cast<double>(k % 2 == 0 ? -k : k)};
  return all;
}();

/// cos(x) from the coefficient 0 on, and sin(x)/x from 1 on, for an x up to π/4.
DoubleDouble taylor_series(DoubleDouble square, int first) {
  // The later terms are so small that a double has all of their bits that count.
  constexpr int leading_terms = 6;
  DoubleDouble sum;
  for (int k = taylor_terms - 1; k >= leading_terms; --k)
    sum.high = sum.high * square.high + taylor_coefficients[2 * k + first].high;
  for (int k = leading_terms - 1; k >= 0; --k)
    sum = sum * square + taylor_coefficients[2 * k + first];
  return sum;
}

}  // namespace

Complex operator+(const Complex& a, const Complex& b) { return {a.re_ + b.re_, a.im_ + b.im_}; }

Complex operator*(const Complex& a, const Complex& b) {
  if (a == 1 || b == 1) return a == 1 ? b : a;
  return {a.re_ * b.re_ - a.im_ * b.im_, a.re_ * b.im_ + a.im_ * b.re_};
}

Complex operator/(const Complex& a, const Complex& b) {
  if (b.im_ == 0) return {a.re_ / b.re_, a.im_ / b.re_};
  return a * conj(b) / (b.re_ * b.re_ + b.im_ * b.im_);
}

Complex root_of_unity(Size n, Size k) {
  k = modulo(k, n);
  const Size common = std::gcd(n, k);
  n /= common;
  Size angle = 8 * (k / common);  // in units of which an octant has n

  const bool below = angle > 4 * n;
  if (below) angle = 8 * n - angle;
  const bool left = angle > 2 * n;
  if (left) angle = 4 * n - angle;
  const bool steep = angle > n;
  if (steep) angle = 2 * n - angle;

  const auto number = [](Size whole) { return DoubleDouble{static_cast<double>(whole)}; };
  const DoubleDouble radians = half_turn * number(angle) / number(4 * n),
                     square = radians * radians;
  Real cosine = Real::of(taylor_series(square, 0));
  Real sine = Real::of(radians * taylor_series(square, 1));
  if (angle == n) sine = cosine;
  if (3 * angle == 2 * n) sine = 0.5;

  if (steep) std::swap(cosine, sine);
  return {left ? -cosine : cosine, below ? -sine : sine};
}

}  // namespace volute
