// NumPy's file format for one array, in its versions 1 to 3.
#pragma once

#include <string_view>

#include "formula/text/number_list.hpp"

namespace volute {

bool is_npy(std::string_view contents);

/// Throws BadInput for a damaged file, for one that holds anything but finite numbers, and for more
/// than `most` of those.
NumberArray parse_npy(std::string_view contents, Size most);

}  // namespace volute
