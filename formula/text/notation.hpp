// Formulas as papers print them.
#pragma once

#include <string>

#include "formula/spl/formula.hpp"

namespace volute {

/// Such as (DFT₂ ⊗ I₄) · T⁸₄. It parses back.
std::string unicode_text(const Formula& formula);

/// For math mode, with amsmath.
std::string latex_text(const Formula& formula);

/// The text of a formula if that is short, and else words for it.
std::string label_of(const Formula& formula);

/// Digits, in their small forms.
std::string subscript(const std::string& digits);
std::string superscript(const std::string& digits);

}  // namespace volute
