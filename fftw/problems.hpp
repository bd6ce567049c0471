// A problem of FFTW's as a formula with a layout, and back.
#pragma once

#include <optional>
#include <vector>

#include "fftw/interface/problem.h"
#include "formula/spl/specification/specification.hpp"

namespace volute::fftw {

/// Throws BadInput if a size is past Volute's limits.
Specification specification_of(const volute_problem& problem);

/// The loops and then the axes of the problem that a function solves, not in canonical form.
/// Nothing unless it is one of FFTW's transforms, or a tensor product of its real ones, without a
/// norm.
std::optional<std::vector<volute_dim>> dims_of(const Specification& specification);

/// As the C source spells it.
std::string_view kind_name(int kind);

}  // namespace volute::fftw
