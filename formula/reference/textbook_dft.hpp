#pragma once

#include <vector>

#include "formula/number/complex.hpp"

namespace volute {

/// The forward DFT of one size, in O(n log n): radix 2 for a power of two, and a chirp convolution
/// for any other size. It is the only FFT in Volute that is written by hand, so that the judge is
/// independent of the rules.
class TextbookDft {
 public:
  explicit TextbookDft(Size n);

  std::vector<Complex> operator()(std::vector<Complex> x) const;

 private:
  /// The error of a DFT is relative to its largest value, so all values can share one exponent.
  struct Point {
    DoubleDouble re;
    DoubleDouble im;

    Point operator*(const Point& z) const { return {re * z.re - im * z.im, re * z.im + im * z.re}; }
  };

  static Point in_units_of(int exponent, const Complex& z);
  void convolve_between_chirps(std::vector<Point>& x) const;
  void radix2(std::vector<Point>& x) const;

  /// The powers of the root for the radix-2 transform, half a turn of them.
  std::vector<Point> roots_;
  /// exp(-πi·j²/n), and the spectrum of its conjugate. Both are empty for a power of two.
  std::vector<Point> chirp_;
  std::vector<Point> filter_;
};

}  // namespace volute
