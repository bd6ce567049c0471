// The formula of a whole batch.
#pragma once

#include "formula/spl/specification/arrays.hpp"
#include "machine/isa.hpp"

namespace volute {

/// How many transforms lie side by side between the stages, value by value: those that the arrays
/// interleave, or else those that the schedule takes abreast.
Size transforms_abreast(const Arrays& arrays, const Schedule& schedule, const Target& target);

/// It takes the transforms in the order of Arrays::interleaved_loops().
Formula whole_batch(const Formula& expansion, const Arrays& arrays, const Target& target);

}  // namespace volute
