#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "formula/spl/formula.hpp"

namespace volute {

/// The files that formulas name, as in Mat(@mel.npy).
struct FormulaFiles {
  /// Where relative names start from; by default the current folder.
  std::filesystem::path folder{};
  /// Those that have been read.
  std::set<std::filesystem::path> read{};
};

/// Reads a formula. Throws BadInput, with its place in the text, if the text is not one.
/// `most_values` limits its sides; a single size is never above max_values.
Formula parse_formula(std::string_view text, Size most_values = max_values);
Formula parse_formula(std::string_view text, FormulaFiles& files, Size most_values = max_values);

/// The same, where a name without arguments may stand for the text of another formula.
Formula parse_formula(std::string_view text, const std::map<std::string, std::string>& names);

/// The sizes that the text of a valid formula gives each run-time diagonal, by its name. A Formula
/// keeps only their product, because the code is the same for all shapes.
std::map<std::string, std::vector<Size>> declared_shapes(std::string_view text);

}  // namespace volute
