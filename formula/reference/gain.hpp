// How large the results of a linear formula can get: the largest sum of magnitudes in a row of the
// real matrix that acts on interleaved pairs.
#pragma once

#include <vector>

#include "formula/spl/specification/specification.hpp"

namespace volute {

/// A bound on that sum, which lies below the same power of two as the sum itself. Only where it
/// would take too many long rows to tell, it may lie below a higher one.
double largest_gain(const Specification& specification);

/// The signs of a row, which as an input drive that real of the result as high as it can go.
std::vector<int> signs_of_row(const Formula& formula, Size row);

/// Rows that are likely to have the largest sums, in that order. For a named transform, every other
/// row has the same sum as one of these.
std::vector<Size> leading_rows(const Specification& specification);

}  // namespace volute
