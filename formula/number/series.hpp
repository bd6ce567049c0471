// Polynomials for the elementary functions, derived from their Taylor series.
#pragma once

#include <vector>

#include "formula/number/real.hpp"

namespace volute {

/// Each is what is left of a series after its leading terms, which are better added exactly.
enum class Series {
  Exp,     ///< e^x = 1 + x + x²·P(x), for |x| up to ln 2/2
  Atanh,   ///< 2·atanh x = 2x + x³·P(x²), for |x| up to (√2 - 1)/(√2 + 1)
  Atan,    ///< atan x = x + x³·P(x²), for |x| up to ½
  Sine,    ///< sin x = x + x³·P(x²), for |x| up to 1
  Cosine,  ///< cos x = 1 + x²·P(x²), for the same
};

/// The coefficients of P, the lowest first: as few as keep the function within a quarter of a unit
/// in the last of so many binary digits.
std::vector<double> economised(Series series, int digits);

Real natural_log_of_two();

}  // namespace volute
