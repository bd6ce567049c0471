// A function may have a variant for each of several instruction sets, each with its own ruletree.
#pragma once

#include <string>
#include <vector>

#include "driver/options.hpp"

namespace volute {

/// The options of each variant, in the order of all_isas(). A timed search divides its budget among
/// the variants that it can time here, and leaves the others to wisdom or to the untimed default.
std::vector<Options> options_of_variants(const Options& options);

/// Of a list of ruletrees, without the space around them. A user's identity is between quotes,
/// where a separator does not count.
std::vector<std::string> items_of_list(std::string_view text, char separator);

/// The text for --ruletree: that of the only variant, or `isa=ruletree` for each between
/// semicolons.
std::string ruletrees_text(const std::vector<Options>& variants,
                           const std::vector<Ruletree>& trees);

}  // namespace volute
