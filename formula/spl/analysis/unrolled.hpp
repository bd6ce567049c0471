#pragma once

#include "formula/spl/formula.hpp"

namespace volute {

/// Roughly how many values straight-line code for the formula would compute: n·log2 n for a DFT.
/// It is a floating-point number because it may be astronomical.
double unrolled_size(const Formula& formula);

/// Whether it is a matrix that is faster as loops over a table than with each entry in the code.
bool has_many_constants(const Formula& formula);

/// Throws BadInput if it is not constant, or too much for one codelet. The limit admits a DFT of
/// 1024 points. `name` is what the user knows it as, if it is an expansion.
void require_unrollable(const Formula& formula, const std::string& name = "");

}  // namespace volute
