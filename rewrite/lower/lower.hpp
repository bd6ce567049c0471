#pragma once

#include "machine/isa.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

/// Turns a fully expanded formula into loops: a stage for each codelet, with the permutations and
/// diagonals merged into them. Where an index map stands between two codelets, the target decides
/// which takes it. The program is for the whole batch, in contiguous buffers; see in_arrays().
Program lower(const Formula& expansion, const Arrays& arrays, const Target& target);

/// The same for a formula by itself.
Program lower_one(const Formula& expansion, Domain domain, const Target& target);

/// What there is before merging, for people: a stage for each factor.
Program lower_without_merging(const Formula& formula, Domain domain, const Target& target);

}  // namespace volute
