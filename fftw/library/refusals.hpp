#pragma once

#include "fftw/interface/problem.h"

namespace volute::fftw {

/// Whether FFTW gives no plan for a problem that has a meaning. Programs test for that, and then
/// take another way.
bool fftw_refuses(const volute_problem& problem, unsigned flags);

}  // namespace volute::fftw
