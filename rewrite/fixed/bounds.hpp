// How large a linear form of some values can get, when each input of the whole transform lies
// between -1 and 1.
//
// Sums of magnitudes alone would grow by √2 with every twiddle, so a complex value also has a bound
// on its modulus. Both know nothing of cancellation, and would be far too large for the way back
// from a convolution. So there is a third: if M is the matrix from the N inputs to the values, and
// M·Mᵀ is at most a diagonal D, then a form c is at most √(N·cᵀ·D·c).
#pragma once

#include <limits>
#include <vector>

namespace volute {

struct ValueRange {
  double bound = 0;
  /// That of the pair of values to which it belongs.
  double modulus = std::numeric_limits<double>::infinity();
  /// Its entry of D.
  double energy = 0;
  /// Its mean square, when the inputs are independent and have a mean square of 1.
  double power = 0;
};

/// A weight for each value. It is empty if all are zero.
using LinearForm = std::vector<double>;

class FormBounds {
 public:
  /// The values 2i and 2i + 1 are a pair.
  FormBounds(std::vector<ValueRange> values, double inputs);

  [[nodiscard]] LinearForm form_of(std::size_t value, double weight) const;
  [[nodiscard]] double bound_of(const LinearForm& form) const;
  /// For forms that are to be the values of what follows.
  [[nodiscard]] std::vector<ValueRange> ranges_of(const std::vector<LinearForm>& forms) const;

 private:
  [[nodiscard]] double modulus_of(const LinearForm& re, const LinearForm& im) const;
  [[nodiscard]] double covariance_of(const LinearForm& a, const LinearForm& b) const;

  std::vector<ValueRange> values_;
  double inputs_;
};

}  // namespace volute
