#pragma once

#include <string_view>

#include <map>
#include <string>
#include "formula/spl/formula.hpp"

namespace volute {

/// Reads a formula. Throws BadInput, with its place in the text, if the text is not one.
Formula parse_formula(std::string_view text);

/// The same, where a name without arguments may stand for the text of another formula.
Formula parse_formula(std::string_view text, const std::map<std::string, std::string>& names);

/// The sizes that the text of a valid formula gives each run-time diagonal, by its name. A Formula
/// keeps only their product, because the code is the same for all shapes.
std::map<std::string, std::vector<Size>> declared_shapes(std::string_view text);

}  // namespace volute
