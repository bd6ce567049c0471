// Pruning. Merging a Pad or a Take leaves accesses of the outer stages absent; this carries that on
// to the stages inside, so that they neither load known zeros nor compute what nothing reads.
#pragma once

#include "rewrite/sigma/loops.hpp"

namespace volute {

void prune(Program& program);

}  // namespace volute
