#include "rules/dft/convolutions.hpp"

#include <algorithm>

#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"

namespace volute::rules {

bool suits_a_convolution(Size n) {
  constexpr Size largest_factor = 31;
  return largest_prime_factor(n) <= largest_factor;
}

std::vector<Size> convolution_lengths(Size least) {
  std::vector<Size> lengths;
  for (Size length : {1, 3, 5, 9, 15}) {
    while (length < least) length *= 2;
    if (length <= std::max<Size>(least + least / 4, 1 << 14)) lengths.push_back(length);
  }
  std::ranges::sort(lengths);
  return lengths;
}

std::vector<Size> cyclic_lengths(Size n) {
  std::vector<Size> lengths = convolution_lengths(2 * n - 1);
  if (suits_a_convolution(n)) lengths.insert(lengths.begin(), n);
  return lengths;
}

std::vector<Size> block_lengths(Size n, Size t) {
  constexpr Size shortest = 64, most_blocked = 3;
  std::vector<Size> lengths;
  for (Size length = shortest; length < n + t - 1 && count_of(lengths) < most_blocked;
       length *= 2) {
    if (length >= 2 * t) lengths.push_back(length);
  }
  // Blocks take less work where they are so much shorter.
  if (count_of(lengths) < most_blocked) {
    const std::vector<Size> whole = convolution_lengths(n + t - 1);
    lengths.insert(lengths.end(), whole.begin(),
                   whole.begin() + std::min<Size>(2, count_of(whole)));
  }
  return lengths;
}

Blocks blocks_for(Size n, Size t, Size length) {
  constexpr Size widest_vector = 16;
  if (length >= n + t - 1) return {1, n};
  const Size size = (length - t + 1) / widest_vector * widest_vector;
  return {ceil_div(n, size), size};
}

Formula wrapped_kernel(Size n, Size m) {
  if (m == n) return identity(n);
  return direct_sum(pad(m - n + 1, n), take(n - 1, n) * rotation(n, -1)) *
         tensor(ones(2, 1), identity(n));
}

Formula exchange_with_first(Size bins, const Scalar& mean, const Scalar& weight) {
  const Scalar one(1);
  return rotation(bins + 1, -1) * embedded(0, matrix(2, 2, {one, weight, one, mean}), bins - 1) *
         rotation(bins + 1, 1);
}

Formula spectrum_after_first(const Formula& sums) {
  const Size bins = sums.rows();
  return row_sums(embedded(1, take(bins - 1, bins) * rotation(bins, -1) * sums));
}

}  // namespace volute::rules
