#pragma once

#include <string>

#include "formula/spl/formula.hpp"

namespace volute {

/// The canonical text of a formula: one line that parses back to the same formula.
std::string to_string(const Formula& formula);

/// A text that differs for different formulas, even where a file has changed under its name.
std::string key_of(const Formula& formula);

/// The canonical text, cut short for a message or a comment.
std::string brief(const Formula& formula, std::size_t length = 60);

}  // namespace volute
