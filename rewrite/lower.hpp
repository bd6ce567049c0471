#pragma once

#include "machine/isa.hpp"
#include "rewrite/loops.hpp"

namespace volute {

/// Turns a fully expanded formula into loops: a stage for each kernel, with the permutations and
/// diagonals merged into them. Where a move stands between two kernels, the target decides which
/// takes it.
Program lower(const Formula& formula, const Arrays& arrays, const Target& target);

/// The same for contiguous data of this kind, before in_arrays().
Program lower_dense(const Formula& formula, Domain domain, const Target& target);

}  // namespace volute
