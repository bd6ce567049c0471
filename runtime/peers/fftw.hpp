// FFTW, as the judge and the peer. It is under the GPL, so it is loaded when it is needed and never
// linked. VOLUTE_FFTW_DIR names the folder with its libraries, if they are not the system's.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "formula/spl/formula.hpp"
#include "formula/spl/specification/arrays.hpp"
#include "machine/isa.hpp"

namespace volute {

/// The number of a real-to-real kind; nothing for the other families.
std::optional<int> fftw_real_to_real_kind(Family family);

std::vector<long double> in_long_doubles(const std::vector<Real>& values);
std::vector<Real> from_long_doubles(const std::vector<long double>& values);

/// Whether FFTW has a plan for the formula.
bool fftw_offers(const Formula& formula);

/// What the formula is timed beside: itself if FFTW offers it, or a transform of like cost.
std::optional<Formula> fftw_peer(const Formula& formula);

// The rest is for formulas that FFTW offers, and throws Unavailable if FFTW is not installed.

/// Only checks that it is, for long double and for the precision, and with OpenMP for several
/// threads.
void require_fftw(Precision precision, Size threads = 1);

/// The formula in long double, on the interleaved reals of `batch` inputs in a row.
std::vector<Real> fftw_evaluate(const Formula& formula, Size batch, const std::vector<Real>& x);

/// Whether a plan may overwrite its input.
enum class Input { Kept, Spent };

/// Plans with FFTW_MEASURE, which overwrites the arrays, and gives a function that executes the
/// plan so many times. Nothing if FFTW has no plan for the layout.
std::optional<std::function<void(Size)>> fftw_measured_plan(const Formula& formula,
                                                            const Arrays& arrays,
                                                            Precision precision, Size threads,
                                                            const std::vector<void*>& pointers,
                                                            Input input = Input::Kept);

}  // namespace volute
