// What the rules that turn a transform into a convolution have in common.
#pragma once

#include <vector>

#include "formula/spl/formula.hpp"

namespace volute::rules {

/// Below this prime a convolution of twice the size cannot win.
constexpr Size smallest_padded_prime = 17;

/// Whether a cyclic convolution of n points is worth doing through DFTs of that size. Each
/// convolution inside another would double the work, and raise the error towards its bound.
bool suits_a_convolution(Size n);

/// Lengths of at least `least` with only small factors. They lie at most a quarter apart, so a
/// large convolution can do without those that would take much more memory than it needs.
std::vector<Size> convolution_lengths(Size least);

/// The sizes of DFTs that can do a cyclic convolution of n points: n, and those that pad it.
std::vector<Size> cyclic_lengths(Size n);

/// A long sequence in `count` blocks of `size` values, each of which one cyclic convolution takes.
struct Blocks {
  Size count;
  Size size;
};

/// The lengths of cyclic convolutions for n values and a kernel of t: one that takes all values,
/// and shorter ones that take a block at a time.
std::vector<Size> block_lengths(Size n, Size t);
/// Several blocks are at least half as long as their convolutions, and fill whole vectors.
Blocks blocks_for(Size n, Size t, Size length);

/// Takes the kernel of a cyclic convolution of n points to that of one of such a length m.
Formula wrapped_kernel(Size n, Size m);

/// The step between the two DFTs of Rader's algorithm, on some bins and then the first input x.
/// Bin 0 is the sum s of the other inputs. It becomes `mean` · s + x, which adds x to every output
/// of the convolution, and x becomes the first output, x + `weight` · s.
Formula exchange_with_first(Size bins, const Scalar& mean, const Scalar& weight = Scalar(1));

/// The diagonal of the row sums of a matrix, but with 1 for the first.
Formula spectrum_after_first(const Formula& sums);

}  // namespace volute::rules
