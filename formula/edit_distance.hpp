#pragma once

#include <string_view>

namespace volute {

/// The fewest letters to insert, delete or replace, by which a suggestion is found for a misspelt
/// name.
std::size_t edit_distance(std::string_view a, std::string_view b);

}  // namespace volute
