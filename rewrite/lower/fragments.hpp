// The operators of the formula algebra, on programs.
#pragma once

#include <vector>

#include "rewrite/lower/factors.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

/// One stage that applies a factor's formula as a codelet, to each of the `right` columns.
Program codelet_program(const Factor& factor);

/// One stage that copies a buffer.
Program copy_program(const Buffer& buffer, Schedule schedule);

/// Each program applied to the result of the one before it.
Program in_sequence(std::vector<Program> programs);

/// The direct sum.
Program side_by_side(std::vector<Program> programs);

/// I(count) ⊗ program, as one more loop in every loop nest.
Program repeated(Program program, Size count);

/// program ⊗ I(count), in the same way.
Program abreast(Program program, Size count);

/// program^exponent, as a loop around its stages.
Program iterated(Program program, Size exponent, Schedule schedule);

}  // namespace volute
