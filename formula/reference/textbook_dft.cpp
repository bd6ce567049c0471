#include "formula/reference/textbook_dft.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace volute {

TextbookDft::TextbookDft(Size n) {
  const Size length =
      is_power_of_two(n) ? n : static_cast<Size>(std::bit_ceil(static_cast<std::uint64_t>(2 * n)));
  roots_.reserve(length / 2);
  for (Size k = 0; k < length / 2; ++k) {
    // A quarter turn further on, a root is -i times as much.
    const Size before = k - length / 4;
    roots_.push_back(k == 0 || before < 0 ? in_units_of(0, root_of_unity(length, -k))
                                          : Point{roots_[before].im, -roots_[before].re});
  }
  if (length == n) return;

  filter_.resize(length);
  for (Size j = 0; j < n; ++j) {
    const Complex root = root_of_unity(2 * n, -j * j);
    chirp_.push_back(in_units_of(0, root));
    filter_[j] = filter_[modulo(-j, length)] =
        in_units_of(exponent_of(Real(length)) - 1, conj(root));
  }
  radix2(filter_);
}

TextbookDft::Point TextbookDft::in_units_of(int exponent, const Complex& z) {
  return {z.real().in_units_of(exponent), z.imag().in_units_of(exponent)};
}

std::vector<Complex> TextbookDft::operator()(std::vector<Complex> x) const {
  Real largest;
  for (const Complex& value : x)
    largest = std::max({largest, abs(value.real()), abs(value.imag())});
  if (!is_finite(largest)) return std::vector<Complex>(x.size(), {largest, largest});
  const int exponent = exponent_of(largest);
  std::vector<Point> points;
  points.reserve(2 * roots_.size());
  for (const Complex& value : x) points.push_back(in_units_of(exponent, value));
  if (chirp_.empty()) {
    radix2(points);
  } else {
    convolve_between_chirps(points);
  }
  for (std::size_t k = 0; k < x.size(); ++k)
    x[k] = {Real::of(points[k].re, exponent), Real::of(points[k].im, exponent)};
  return x;
}

// jk = (j² + k² - (k - j)²)/2 makes the DFT a convolution between two chirps.
void TextbookDft::convolve_between_chirps(std::vector<Point>& x) const {
  const Size n = count_of(x), length = count_of(filter_);
  for (Size j = 0; j < n; ++j) x[j] = x[j] * chirp_[j];
  x.resize(length);
  radix2(x);
  for (Size k = 0; k < length; ++k) x[k] = x[k] * filter_[k];
  radix2(x);
  for (Size k = 0; k < n; ++k) x[k] = x[modulo(-k, length)] * chirp_[k];
}

void TextbookDft::radix2(std::vector<Point>& x) const {
  const Size n = count_of(x);
  for (Size i = 1, reversed = 0; i < n; ++i) {
    Size bit = n / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
    if (i < reversed) std::swap(x[i], x[reversed]);
  }
  for (Size half = 1; half < n; half *= 2) {
    const Size step = n / (2 * half);
    for (Size first = 0; first < n; first += 2 * half) {
      for (Size k = 0; k < half; ++k) {
        const Point even = x[first + k], odd = x[first + half + k] * roots_[k * step];
        x[first + k] = {even.re + odd.re, even.im + odd.im};
        x[first + half + k] = {even.re - odd.re, even.im - odd.im};
      }
    }
  }
}

}  // namespace volute
