#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace volute {

/// The fewest letters to insert, delete or replace, by which a suggestion is found for a misspelt
/// name.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// The hint for a name that is none of these: the nearest if one is near, and else `otherwise`.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& names,
                         const std::string& otherwise);

}  // namespace volute
