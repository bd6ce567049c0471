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
Formula parse_formula(std::string_view text);
Formula parse_formula(std::string_view text, FormulaFiles& files);

/// The same, where a name without arguments may stand for the text of another formula.
Formula parse_formula(std::string_view text, const std::map<std::string, std::string>& names);

/// The sizes that the text of a valid formula gives each run-time diagonal, by its name. A Formula
/// keeps only their product, because the code is the same for all shapes.
std::map<std::string, std::vector<Size>> declared_shapes(std::string_view text);

}  // namespace volute
