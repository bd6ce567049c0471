// Matrices and diagonals whose entries are in a file: a .npy file, or text as `apply` reads it.
#pragma once

#include <filesystem>
#include <string>

#include "formula/spl/formula.hpp"

namespace volute {

/// `name` is the file as the formula has it. Both throw BadInput, which names the file, if it is
/// missing or has the wrong shape.
Formula matrix_in_file(const std::filesystem::path& file, const std::string& name);
Formula diagonal_in_file(const std::filesystem::path& file, const std::string& name);

}  // namespace volute
