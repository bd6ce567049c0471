// What a generated function does, in plain ASCII sentences for its header.
#pragma once

#include <string>
#include <string_view>

#include "formula/spl/specification/specification.hpp"

namespace volute {

std::string meaning_in_words(const Formula& formula);
std::string scaling_in_words(const Specification& specification);
/// `real` is the name of the C type.
std::string diagonals_in_words(const std::vector<NamedDiagonal>& diagonals, std::string_view real);
std::string side_in_words(const ArrayMap& map, Precision precision, End end);

}  // namespace volute
