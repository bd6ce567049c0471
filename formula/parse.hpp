#pragma once

#include <string_view>

#include <map>
#include <string>
#include "formula/formula.hpp"

namespace volute {

/// Reads a formula. Throws BadInput, with its place in the text, if the text is not one.
Formula parse_formula(std::string_view text);

/// The same, where a name without arguments may stand for the text of another formula.
Formula parse_formula(std::string_view text, const std::map<std::string, std::string>& names);

}  // namespace volute
