// Fixed point on the loop form.
//
// Every value is an integer with an exponent e, and stands for a fraction of 2^e, where the inputs
// are fractions of 1. A range analysis finds for each value the least exponent at which no input
// can overflow it. A sum is halved only where that exponent grows, and a product takes its shift
// into its factor.
//
//   spectra.hpp   keeps the factors of one loop to a like size
//   cohorts.hpp   which reals of a buffer have to share an exponent
//   ranges.hpp    each body as sums and products, and how large each of them can get
//   shifts.hpp    the same on integers, and the errors of their roundings
#pragma once

#include "machine/isa.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

/// A power is written out, because each of its factors has other exponents.
constexpr Size max_fixed_point_repeats = 256;

/// As lower(), with a FixedCodelet for each body that changes a value. The arithmetic depends on
/// the expansion, the precision and the shift, and on no instruction set, layout or batch.
Program lower_in_fixed_point(const Formula& expansion, const Arrays& arrays, Precision precision);

}  // namespace volute
