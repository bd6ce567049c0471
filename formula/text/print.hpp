#pragma once

#include <string>

#include "formula/spl/formula.hpp"

namespace volute {

/// The canonical text of a formula: one line of ASCII that parses back to the same formula.
std::string to_string(const Formula& formula);

/// The same, cut short for a message or a comment.
std::string brief(const Formula& formula, std::size_t length = 60);

}  // namespace volute
