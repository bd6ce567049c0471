// A list of numbers as rows of cells, to find the values that are missing from it.
#pragma once

#include <string_view>

namespace volute {

/// Throws BadInput at the first empty cell after `start` that stands for a value. Those that do not
/// are the margins of a sheet, an empty row, and the comma that ends a line of a list.
void refuse_empty_cells(std::string_view text, std::size_t start);

/// Throws BadInput at a cell such as #N/A, which would pass for a comment.
void refuse_error_cells(std::string_view text);

/// Whether a row without values lies between two that have some.
bool has_empty_row(std::string_view text, std::size_t start);

}  // namespace volute
