#include "fftw/library/effort.hpp"

#include <fftw3.h>

#include <array>
#include <cmath>
#include <set>

namespace volute::fftw {

Effort effort_of(unsigned flags, double time_limit) {
  // FFTW_ESTIMATE overrides the others.
  if ((flags & FFTW_ESTIMATE) != 0) return {Rigour::Estimate};
  return {(flags & FFTW_EXHAUSTIVE) != 0 ? Rigour::Exhaustive
          : (flags & FFTW_PATIENT) != 0  ? Rigour::Patient
                                         : Rigour::Measure,
          time_limit >= 0 ? time_limit : Effort().time_limit};
}

// FFTW times a plan for each distinct axis, in about n^0.6 milliseconds, and then a few for the
// whole. FFTW_PATIENT takes it six to ten times as long. These numbers are less than half of that.
double budget_for(const Specification& specification, Rigour rigour) {
  constexpr double seconds_of_axis = 4e-4, growth = 0.6, seconds_of_value = 1.5e-7;
  constexpr std::array factors{0.0, 1.0, 6.0, 20.0};
  const Arrays arrays = specification.arrays();
  const auto values = static_cast<double>(arrays.in.transforms() * specification.formula.cols());
  // A search has arrays of its own, gaps included.
  constexpr Size harmless_reals = Size{1} << 20;
  for (const ArrayMap& side : {arrays.in, arrays.out}) {
    if (side.length > harmless_reals + 4 * side.transforms() * side.reals()) return 0;
  }
  const std::vector<Size> extents = extents_of(specification.formula).in;
  double seconds = seconds_of_value * values;
  for (const Size n : std::set(extents.begin(), extents.end()))
    seconds += seconds_of_axis * std::pow(static_cast<double>(n), growth);
  return factors.at(static_cast<std::size_t>(rigour)) * seconds;
}

}  // namespace volute::fftw
