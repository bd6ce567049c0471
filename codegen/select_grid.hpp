#pragma once

#include "codegen/code.hpp"
#include "codegen/network.hpp"

namespace volute {

/// Gives each task of a grid its instructions and its tables.
Code select_instructions(Grid grid, const Arrays& arrays, const Target& target,
                         NetworkCache& networks);

}  // namespace volute
