// A function may have a variant for each of several instruction sets, each with its own ruletree.
#pragma once

#include <string>
#include <vector>

#include "driver/options.hpp"

namespace volute {

/// The options of each variant, in the order of all_isas(). A timed search divides its budget among
/// the variants that it can time here, and leaves the others to wisdom or to the untimed default.
std::vector<Options> options_of_variants(const Options& options);

/// The text for --ruletree: that of the only variant, or `isa=ruletree` for each between
/// semicolons.
std::string ruletrees_text(const std::vector<Options>& variants,
                           const std::vector<Ruletree>& trees);

}  // namespace volute
