// How long FFTW's flags let a planner search.
#pragma once

#include "formula/spl/specification/specification.hpp"
#include "search/wisdom/wisdom.hpp"

namespace volute::fftw {

/// `time_limit` is negative if there is none.
Effort effort_of(unsigned flags, double time_limit);

/// The seconds to spend on a problem without a time limit, which are fewer than FFTW would.
double budget_for(const Specification& specification, Rigour rigour);

}  // namespace volute::fftw
